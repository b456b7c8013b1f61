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

// What ask(scratch file) says now. If it fails, what it said last for this question, so that a
// machine without a compiler can use a cache that another has filled.
std::string remembered(const std::string& question,
                       const std::function<std::string(const std::filesystem::path&)>& ask);

}  // namespace tacit
