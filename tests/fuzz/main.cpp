// libFuzzer's entry. TACIT_PARSER names the parser; without it, the names and their samples are
// written into the working directory, a folder each, as the first corpus.
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "host/base/error.h"
#include "tests/fuzz/parsers.h"

namespace {

const tacit::test::FuzzedParser* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  if (const char* name = std::getenv("TACIT_PARSER")) {
    chosen = &tacit::find_named(tacit::test::fuzzed_parsers(), name, "parser", "TACIT_PARSER");
    return 0;
  }
  for (const auto& parser : tacit::test::fuzzed_parsers()) {
    std::filesystem::create_directory(parser.name);
    std::ofstream(std::filesystem::path(parser.name) / "sample") << parser.sample;
  }
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tacit::test::fuzz_one(*chosen, {data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
