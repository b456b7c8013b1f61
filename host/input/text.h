// Reading users' text files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacit {

// UTF-8 without its byte order mark, and with every line ending as \n. Throws InputError.
std::string read_text(const std::filesystem::path& path);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Nothing unless the whole text is a number.
std::optional<double> parse_number(std::string_view text);

}  // namespace tacit
