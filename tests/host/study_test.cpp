#include <doctest/doctest.h>

#include "host/base/error.h"
#include "host/studies/studies.h"
#include "host/sweep/settings/presets.h"
#include "host/sweep/settings/study_file.h"

using namespace tacit;
using doctest::Contains;

namespace {

Study reward_study(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return parse_study("study = \"reward\"\n" + text, "s.toml", parse_assignments(overrides));
}

}  // namespace

TEST_CASE("a bad study names the file, the line and the cause") {
  const auto refuses = [](const char* text, const char* message) {
    CHECK_THROWS_WITH_AS(make_experiment(reward_study(text), {}), Contains(message), InputError);
  };
  refuses("[dqn]\nupdats = 3",
          "s.toml:3: unknown reward study key 'dqn.updats'; did you mean 'dqn.updates'?");
  refuses("wind = 0.1", "did you mean 'lake.wind'?");
  refuses("[grid]\n\"dqn.clp\" = [1]",
          "s.toml:3: unknown reward study key 'dqn.clp'; did you mean 'dqn.clip'?");
  refuses("methods = ['dqn-dp-adm']",
          "s.toml:2: methods: unknown value 'dqn-dp-adm'; did you mean 'dqn-dp-adam'?");
  refuses("epsilons = [1, 0]", "s.toml:2: epsilons takes a number above 0");
  refuses("epsilons = [-inf]", "not -inf");
  refuses("epsilons = [nan]", "not NaN");
  refuses("epsilons = [1, 1.0]", "epsilons lists 1 twice");
  refuses("epsilons = []", "epsilons is empty");
  refuses("epsilons = [1e30]", "s.toml:2: ε = 1e+30");
  refuses("dqn.clip = 0", "dqn.clip takes");
  refuses("dqn.clip = inf", "not inf");
  refuses("dqn.updates = 2.5", "dqn.updates takes a whole number");
  refuses("dqn.updates = '7'", "not \"7\"");
  refuses("dqn.hidden = [8, 8, 8, 8, 8, 8, 8, 8]", "at most 7 widths");
  refuses("seeds = 0", "seeds takes a whole number from 1");
  refuses("\n\ndqn.batch = 9000", "s.toml:4: dqn.batch (9000) is larger than dqn.ring (5000)");
  refuses("grid.dqn.ring = [5000, 10]", "s.toml:2: dqn.batch (128) is larger than dqn.ring (10)");
  refuses("methods = ['ppo']\nppo.batch = 2000", "s.toml:3: ppo.batch (2000) is larger than");
  refuses("methods = ['ppo']\nattacks = ['q-values']", "s.toml:3: the attack q-values needs");
  refuses("maps = []", "s.toml:2: maps is empty, and so is mdps");
  refuses("mdps = ['none.csv']", "s.toml:2: 'none.csv' is no file or folder");
  refuses("grid.seeds = [1, 2]", "set it outside [grid]");
  refuses("grid.dqn.clip = 1", "needs a list of values");
  refuses("grid.dqn.hidden = [8, 8]", "needs a list of lists");
  refuses("dqn.clip = 1\n'dqn.clip' = 2", "s.toml:3: dqn.clip is set twice");
  refuses("maps = ['nowhere']", "s.toml:2: 'nowhere' is no file, folder or built-in map");
  refuses("maps = ['5x5', '5x5-ring']", "two maps are named '5x5-ring'");
  refuses("seeds = 1000000", "at most ten million runs");
  refuses("\nseeds = = 1", "s.toml:3: ");
  refuses("mapé = 1", "beyond ASCII");
  refuses("methods = [“vi”]", "curly quote");
  refuses("'clé' = 1", "'clé'");
  refuses("maps = ['gelé-湖-🧊'] # ε", "s.toml:2: 'gelé-湖-🧊' is no file");
  refuses(R"(maps = ["gel\u00e9"])", "'gelé' is no file");
  CHECK_THROWS_WITH_AS(parse_study("seeds = 1", "s.toml", {}), Contains("study = "), InputError);
}

TEST_CASE("a grid runs every combination, with its axes in the file's order") {
  const Study study =
      reward_study("[grid]\n'dqn.rate' = [0.1, 0.2]\ndqn.hidden = [[8], [8, 4], [2]]");
  REQUIRE(study.grid_points() == 6);
  CHECK(study.grid_values(1).dump() == R"({"dqn.rate":0.1,"dqn.hidden":[8,4]})");
  CHECK(study.settings_at(5).real("dqn.rate") == 0.2);
  CHECK(study.settings_at(5).widths("dqn.hidden") == std::vector{2});
}

TEST_CASE("--set wins over the file, and takes bare words") {
  const Study study = reward_study("seeds = 5\n[grid]\n'dqn.clip' = [1, 2]",
                                   {"seeds=[7]", "dqn.clip=.5", "grid.\"lake.wind\"=[0, 0.5]",
                                    "methods=[vi, dqn]", "lake={holes='restart'}"});
  CHECK(study.settings.at("seeds").dump() == "[7]");
  CHECK(study.grid_values(1).dump() == R"({"lake.wind":0.5})");
  CHECK(study.settings.real("dqn.clip") == 0.5);
  CHECK(study.settings.at("methods").size() == 2);
  CHECK(study.settings.is("lake.holes", "restart"));
  CHECK_THROWS_WITH_AS(reward_study("", {"seeds"}), Contains("--set seeds: write KEY=VALUE"),
                       InputError);
}

TEST_CASE("the examples are valid studies") {
  CHECK(make_experiment(load_study("../examples/clip-and-width.toml", {}), {})->runs() == 120);
  CHECK(make_experiment(load_study("../examples/where-b-hides.toml", {}), {})->runs() == 12);
}

TEST_CASE("every preset loads, and a method without privacy runs once") {
  std::map<std::string, std::size_t> runs;
  for (const Preset& preset : presets()) {
    const std::string name(preset.name);
    runs[name] = make_experiment(load_study(name, {}), {})->runs();
  }
  CHECK(runs["identity"] == 4 * (1 + 2 * (7 + 7 + 8)));
  CHECK(runs["reward"] == 24 * 10 * (3 + 9 * 9));
  CHECK(runs["reward-paper"] == 17'280);
  CHECK(runs["control"] == 3 * 16 * (2 + 4 * (1 + 6)));
}
