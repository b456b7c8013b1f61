// Reading users' text files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacit {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

// UTF-8 without a byte order mark, and with every line ending as \n. Both throw InputError.
std::string read_text(const std::filesystem::path& path, std::size_t largest = 64 * kMebibyte);
// From UTF-8, or from UTF-16 with its byte order mark. Errors name `file`.
std::string decode_text(std::string bytes, const std::string& file);

// The files of a folder in order of name, without hidden ones, backups and notes.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder);

std::vector<std::string_view> split(std::string_view text, char separator);
// No-break spaces too.
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Nothing unless the whole text is a number.
std::optional<double> parse_number(std::string_view text);

// For a message: in quotes, cut short, and without control characters.
std::string quote(std::string_view text);

}  // namespace tacit
