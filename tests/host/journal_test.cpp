#include "host/sweep/results/journal.h"

#include <random>

#include <doctest/doctest.h>

using namespace tacit;

TEST_CASE("a record's rows read the same without the rest of its line, whatever its names") {
  const std::vector<std::string> pieces = {"}", "]", ",", "\"", "}],", "{\"run\":", "\\", "a"};
  std::mt19937 random(3);
  const auto name = [&] {
    std::string text;
    while (random() % 4 != 0) text += pieces[random() % pieces.size()];
    return text;
  };
  int shortened = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Json record = {{"run", {{"map", name()}, {"seed", trial}}},
                         {"rows", {{{"size", name()}, {"l2", 0.5}}, {{"size", name()}}}},
                         {"policy", {1, 2}}};
    const Json read = parse_rows(record.dump());
    CHECK(read["run"] == record["run"]);
    CHECK(read["rows"] == record["rows"]);
    shortened += read.contains("policy") ? 0 : 1;
  }
  CHECK(shortened > 100);
}

TEST_CASE("a line that is cut short, or joined to the next, is no record") {
  const std::string line = R"({"run":{"seed":0},"rows":[{"status":"ok"}],"policy":[1,2]})";
  CHECK(parse_rows(line.substr(0, line.size() - 3)).is_discarded());
  CHECK(parse_rows(line + line).is_discarded());
}
