// Small operations on text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacit {

std::vector<std::string_view> split(std::string_view text, char separator);
// No-break spaces too.
std::string_view trim(std::string_view text);
std::string replaced(std::string_view text, std::string_view part, std::string_view by);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
std::string lower_case(std::string_view text);  // Of ASCII letters alone.
// The same for text that differs only in case, or in how Unicode composes its letters.
std::string folded(std::string_view text);

// Nothing unless the whole text is a number.
std::optional<double> parse_number(std::string_view text);

inline bool begins_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }
std::size_t count_letters(std::string_view text);
// For a message: in quotes, cut short, and without control characters.
std::string quote(std::string_view text, std::size_t longest = 60);

}  // namespace tacit
