// What tacit has compiled, kept in the user's own cache folder.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace tacit {

// Sixteen hexadecimal digits.
std::string hash_of(const std::string& text);

// The file for a recipe, which holds all that decides its contents. If it is not there yet,
// make(output) writes it, into a folder of its own that is removed afterwards. A file enters the
// cache whole, so any number of processes may do this at once.
std::filesystem::path cached(const std::string& recipe, const std::string& extension,
                             const std::function<void(const std::filesystem::path&)>& make);

}  // namespace tacit
