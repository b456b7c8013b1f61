// Each parser of our own as a function of any bytes. It may refuse them with an InputError; what it
// accepts must be sound, or this throws std::logic_error. libFuzzer and the seeded test share it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tacit::test {

struct FuzzedParser {
  std::string_view name;
  std::string_view sample;  // A valid input to start from.
  void (*parse)(const std::string& text);
};

std::span<const FuzzedParser> fuzzed_parsers();

// Returns whether the bytes were accepted.
bool fuzz_one(const FuzzedParser& parser, const std::string& bytes);

}  // namespace tacit::test
