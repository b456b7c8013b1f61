// Writing files so that a crash or a full disk leaves the old contents whole.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

namespace tacit {

// Writes beside `path`, then renames. A file that is replaced keeps its mode and its readers.
// Throws std::system_error.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

// The same for a text, into a folder that is made if need be.
void write_file(const std::filesystem::path& path, const std::string& text);

// It has no buffer, which after a failed write would be written again as the file is closed.
void open_to_append(std::ofstream& file, const std::filesystem::path& path);

// Throws std::system_error.
std::string read_bytes(const std::filesystem::path& path);

// Its first bytes, with spaces for any that it lacks.
std::string read_start(const std::filesystem::path& path, std::size_t bytes);

// Throws InputError unless files can be made in this folder, once it is made itself.
void require_writable(const std::string& place, std::filesystem::path folder);

// It may also not exist yet. `flag` is what names it. Throws InputError.
void require_empty_folder(const std::string& flag, const std::filesystem::path& folder);

// The name of the file that is written first.
std::filesystem::path partial_path(const std::filesystem::path& path);

[[noreturn]] void throw_write_error(const std::filesystem::path& path);

}  // namespace tacit
