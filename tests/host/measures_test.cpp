#include <doctest/doctest.h>

#include "host/base/csv_writer.h"
#include "host/sweep/results/summary.h"
#include "host/worlds/finite_world.h"
#include "privacy/histogram_kl.h"

using namespace tacit;

TEST_CASE("the histogram KL weighs each cell's conditional by its visits") {
  // Over 500 cells: from cell 0 to cells 0 and 1, and from cell 1 to cell 0.
  const Histogram own{{0, 1, 500}, {30, 10, 60}};
  const Histogram reference{{0, 2}, {5, 15}};
  const double expected = 0.3 * std::log(0.75 / (5.001 / 20.5)) +
                          0.1 * std::log(0.25 / (0.001 / 20.5)) + 0.6 * std::log(1 / (0.001 / 0.5));
  CHECK(histogram_kl(own, reference, 500) == doctest::Approx(expected).epsilon(1e-12));
}

TEST_CASE("utility is exact, and scaled between random play and the optimum") {
  const FiniteWorld world({LakeMap{"", 3, "SFG"}}, LakeRules{.wind = 0, .discount = 0.5});
  const Utility best = world.utility({2, 2, 0}, 0.1);
  CHECK((best.expected_return == 4 && best.normalized_return == 1 && best.optimal_actions == 1));
  const Utility stuck = world.utility({0, 2, 0}, 0.1);
  CHECK(stuck.expected_return == doctest::Approx(-2));
  CHECK(stuck.normalized_return ==
        doctest::Approx((-2 - world.random_return) / (4 - world.random_return)));
  CHECK(stuck.optimal_actions == 0.5);
  CHECK(std::isnan(FiniteWorld({LakeMap{"", 1, "S"}}, {}).utility({0}, 0.1).normalized_return));
}

TEST_CASE("a world's key follows its contents and not its name") {
  const auto key = [](const LakeMap& map, const LakeRules& rules) {
    return FiniteWorld({map}, rules).key.low;
  };
  CHECK(key({"a", 3, "SFG"}, {}) == key({"b", 3, "SFG"}, {}));
  CHECK(key({"a", 3, "SFG"}, {}) != key({"a", 3, "SOG"}, {}));
  CHECK(key({"a", 3, "SFG"}, {}) != key({"a", 1, "SFG"}, {}));
}

TEST_CASE("a summary counts failed and degenerate runs, and keeps them out of its means") {
  Summary summary({{"method"}, {"degenerate"}, {"leak"}, ""});
  summary.add({{"method", "m"}, {"status", "ok"}, {"degenerate", false}, {"leak", 0.5}});
  summary.add({{"method", "m"}, {"status", "ok"}, {"degenerate", true}, {"leak", nullptr}});
  summary.add({{"method", "m"}, {"status", "diverged"}});
  CHECK(summary.rows().dump() ==
        R"([{"method":"m","runs":3,"failed":1,"degenerate":1,"leak":0.5}])");
}

TEST_CASE("CSV cells are quoted where they must be, and numbers lose nothing") {
  const Json row = {{"a", "x,\"y\""},
                    {"b", json_number(HUGE_VAL)},
                    {"c", true},
                    {"d", 0.1 + 0.2},
                    {"e", {64, 16}}};
  CHECK(csv_line({"a", "b", "missing", "c", "d", "e"}, row) ==
        "\"x,\"\"y\"\"\",inf,,true,0.30000000000000004,\"[64, 16]\"\n");
  CHECK(csv_line({"a", "b", "c"}, {{"a", "=cmd()"}, {"b", -1}, {"c", " @x"}}) ==
        "'=cmd(),-1,' @x\n");
}
