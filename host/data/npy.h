// NumPy's .npy files, of plain numbers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacit {

struct NpyArray {
  std::vector<std::size_t> shape;
  std::vector<double> values;  // In C's order, whatever the file's.
};

// Both throw InputError, which names the file.
NpyArray parse_npy(std::string_view bytes, const std::string& file);
NpyArray read_npy(const std::filesystem::path& file);

}  // namespace tacit
