#include <random>

#include <doctest/doctest.h>

#include "tests/fuzz/parsers.h"

TEST_CASE("damaged input is read soundly or refused, by every parser") {
  const std::string_view letters = "SFG[]{}'\",;:=#\n\t 0129-.eab\xFF\xFE\r";
  for (const tacit::test::FuzzedParser& parser : tacit::test::fuzzed_parsers()) {
    CAPTURE(parser.name);
    REQUIRE(fuzz_one(parser, std::string(parser.sample)));
    std::mt19937 random(3);
    int accepted = 0;
    constexpr int kTrials = 1500;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::string text(parser.sample);
      for (int edit = 0; edit <= trial % 3; ++edit) {
        text.replace(random() % text.size(), random() % 3, 1, letters[random() % letters.size()]);
      }
      accepted += fuzz_one(parser, text) ? 1 : 0;
    }
    CHECK(accepted > 10);
    CHECK(accepted < kTrials * 0.8);
  }
}
