// Whatever a world's names are, each file that tacit writes reads back as what it was.
#include <random>
#include <set>

#include <doctest/doctest.h>

#include "host/base/text.h"
#include "host/data/arrays.h"
#include "host/data/mdp_file.h"
#include "host/data/policy_file.h"
#include "host/data/table/spelling.h"
#include "host/data/table/table_source.h"

using namespace tacit;

namespace {

// From few pieces, so that many names are near each other.
std::vector<std::string> awkward_names(std::mt19937& random, std::size_t count) {
  const std::vector<std::string> pieces = {"a",  "A", "0",  "1", "-", "+",  "_", " ",
                                           "q_", "(", ")",  ",", ";", "\"", "'", "=",
                                           "@",  "é", "\n", "#", "%", "|",  "s", ".5"};
  std::set<std::string> spellings;
  std::vector<std::string> names;
  while (names.size() < count) {
    std::string name;
    for (std::size_t length = 1 + random() % 3; length > 0; --length)
      name += pieces[random() % pieces.size()];
    name = std::string(trim(name));
    if (!name.empty() && spelling_of(name) == name && spellings.insert(name).second)
      names.push_back(name);
  }
  return names;
}

bool has_live_formula(const std::string& text) {
  CsvReader csv(text, "written", {{"state"}});
  bool found = false;
  while (csv.next()) {
    for (std::size_t column = 0; column < csv.header().size(); ++column) {
      const std::string& cell = csv.text(column);
      found = found || (cell.find_first_of("=+-@") == 0 && !parse_number(cell));
    }
  }
  return found;
}

}  // namespace

TEST_CASE("worlds, policies and Q-values with arbitrary names read back the same") {
  constexpr int kStates = 12;
  constexpr int kActions = 8;
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    MdpArrays arrays{.states = kStates,
                     .actions = kActions,
                     .state_names = awkward_names(random, kStates),
                     .action_names = awkward_names(random, kActions)};
    Policy policy;
    std::vector<double> q_values;
    for (int state = 0; state < kStates; ++state) {
      policy.push_back(static_cast<int>(random() % kActions));
      for (int action = 0; action < kActions; ++action) {
        q_values.push_back(static_cast<double>(random() % 1000) - 500);
        arrays.transitions.push_back(
            {state, action, static_cast<int>(random() % kStates), 1, q_values.back()});
      }
    }
    const MdpFile world = mdp_from_arrays(arrays);
    const std::string written = format_mdp(world.mdp, world.names);
    const std::string table = format_q_values(q_values, world.names);
    const std::string choices = format_policy(policy, world.names);
    INFO(table);
    const MdpFile copy = parse_mdp(written, "copy", "copy");
    REQUIRE(copy.names.states == arrays.state_names);
    REQUIRE(copy.names.actions == arrays.action_names);
    REQUIRE(format_mdp(copy.mdp, copy.names) == written);
    const auto read = [&](const std::string& text, TableKind kind) {
      return read_policy({text, "table"}, kind, world.mdp, world.names);
    };
    REQUIRE(read(choices, TableKind::kProbabilities).policy == policy);
    REQUIRE(read(table, TableKind::kQValues).q_values == q_values);
    REQUIRE_FALSE(has_live_formula(written));
    REQUIRE_FALSE(has_live_formula(table));
    REQUIRE_FALSE(has_live_formula(choices));
  }
}
