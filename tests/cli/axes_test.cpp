// Which runs a study's grid makes, and each world's own discount.
#include "host/studies/reward/axes.h"

#include <algorithm>

#include <fmt/format.h>

#include "kernels/launch/backend.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "an axis repeats only the methods and the worlds that it changes") {
  const std::string sweep =
      "tacit sweep reward --out r --set maps=5x5-ring --set 'attacks=[]' --set seeds=2 --set "
      "epsilons=1 --set 'methods=[vi,dqn]' --set dqn.updates=5 --set 'grid.lake.wind=[0,0.5]' "
      "--set "
      "mdps=" +
      case_file("chain.csv").substr(1);
  CHECK(answer(sweep + " --set 'grid.dqn.rate=[0.1,0.2]'")["runs"] == 2 * (2 + 1) * (1 + 2));
  for (const CsvRow& row : rows("r")) {
    CHECK(row.at("dqn.rate").empty() == (row.at("method") == "vi"));
    CHECK(row.at("lake.wind").empty() == (row.at("map") == "chain"));
  }
  const Json grown = answer(sweep + " --set 'grid.dqn.rate=[0.3,0.2,0.1]'");
  CHECK((grown["resumed_runs"] == 18 && grown["runs"] == 24));
}

TEST_CASE_FIXTURE(Terminal,
                  "a setting that is said not to change a method leaves its run as it is") {
  const std::map<std::string, std::string> changes = {
      {"dqn.rate", "0.3"},   {"dqn.clip", "0.01"},  {"dqn.fn_beta", "5"},   {"dqn.fn_updates", "3"},
      {"ppo.rate", "0.3"},   {"ppo.clip", "0.01"},  {"ppo.noise", "actor"}, {"vi.sweeps", "2"},
      {"sensitivity", "30"}, {"accountant", "pld"}, {"delta", "0.1"}};
  for (const Method& method : methods()) {
    std::string others;
    for (const auto& [key, value] : changes) {
      if (!changes_method(key, method)) others += fmt::format(" --set {}={}", key, value);
    }
    const auto trained = [&](const std::string& more) {
      const Json run =
          answer(fmt::format("tacit train --map 5x5-ring --seed 0 --method {} {} --set "
                             "dqn.updates=40 --set ppo.rounds=4 {}",
                             method.name, method.has_epsilon() ? "--epsilon 1" : "", more));
      return Json{run["policy"], run["sigma"], run["privacy_unit"], run["return"]};
    };
    CHECK_MESSAGE(trained(others) == trained(""), method.name);
  }
}

TEST_CASE_FIXTURE(Terminal,
                  "a folder that repeated its runs along the grid still merges and resumes") {
  const std::string stored = std::filesystem::absolute("stored/format-1/reward-grid-shards");
  CHECK(answer("tacit merge " + stored + "/* --out r")["runs"] == 4);
  const std::string table = read("r/results.csv");
  Json manifest = Json::parse(read("r/manifest.json"));
  manifest["device"] = make_cpu_backend()->device();
  write("r/manifest.json", manifest.dump());
  const std::string sweep =
      "tacit sweep reward --set maps=5x5-ring --set methods=vi-reward-noise --set epsilons=1 --set "
      "attacks=lp-soft --set 'grid.dqn.rate=[0.1,0.2]' --mix-builds --set seeds=";
  CHECK(answer(sweep + "2 --out r")["resumed_runs"] == 4);
  CHECK(read("r/results.csv") == table);
  const Json grown = answer(sweep + "3 --out r");
  CHECK((grown["resumed_runs"] == 4 && grown["runs"] == 6));
  CHECK(answer(sweep + "3 --out new")["runs"] == 3);
}

TEST_CASE_FIXTURE(Terminal, "an identity study makes no run twice, and gives the same rows") {
  const std::string sweep =
      "tacit sweep identity-demo --threads 1 --set 'agents=[b,b-prime]' --set lambdas=1 --set "
      "'penalties=[exact,next-state]' --set seeds=3 --set dqn.updates=80 --set car.steps=20 --set "
      "evaluation.games=4 --set frontier=false ";
  const std::string grid =
      "--set 'grid.discriminator.rate=[0.001,0.1]' --set 'grid.rewards.b.speed=[1,-5]'";
  // Agent a; b under the two penalties; and b-prime under them.
  CHECK(answer(sweep + "--out r " + grid)["runs"] == 3 * (1 + (2 + 4) + (1 + 2)));
  answer(sweep + "--out last --set discriminator.rate=0.1 --set rewards.b.speed=-5");
  std::vector<CsvRow> at_last_point;
  for (CsvRow row : rows("r")) {
    if (row["discriminator.rate"] == "0.001" || row["rewards.b.speed"] == "1") continue;
    row.erase("discriminator.rate");
    row.erase("rewards.b.speed");
    at_last_point.push_back(row);
  }
  CHECK(std::ranges::is_permutation(at_last_point, rows("last")));

  // A folder of an earlier release has every run at every point.
  answer(sweep + "--out old --set seeds=[7] --set 'grid.rewards.b.speed=[1]'");
  Json manifest = Json::parse(read("old/manifest.json"));
  manifest["study"].erase("repeats_runs");
  write("old/manifest.json", manifest.dump());
  write("old/runs.jsonl", "");
  CHECK(answer(sweep + "--out old --set seeds=[7] --set 'grid.rewards.b.speed=[1,2]'")["runs"] ==
        10);
}

TEST_CASE_FIXTURE(Terminal, "each world may have its own discount") {
  const std::string chain = case_file("chain.csv").substr(1);
  write("s.toml",
        "study = 'reward'\nmaps = '5x5-ring'\nmdps = '" + chain +
            "'\nmethods = 'vi'\nseeds = 1\ndiscounts.chain = 0.9\ngrid.discount = [0.5, 0.8]");
  CHECK(answer("tacit sweep s.toml --out r")["runs"] == 3);
  for (const CsvRow& row : rows("r")) {
    const std::string world = row.at("map") == "chain"
                                  ? "--discount 0.9 --mdp " + chain
                                  : "--map 5x5-ring --discount " + row.at("discount");
    CHECK(std::stod(row.at("return")) == answer("tacit train --method vi " + world)["return"]);
  }
  CHECK(answer("tacit sweep s.toml --out r")["resumed_runs"] == 3);
  refuses("tacit sweep s.toml --out r --set discounts.chain=0.5", "discounts.chain is 0.9 there");
  refuses("tacit sweep s.toml --out t --set discounts.chian=0.5", "did you mean 'chain'?");
  refuses("tacit sweep s.toml --out t --set discounts.chain=0.9999999", "0.99999, or else 1");
  refuses("tacit train --method vi --set discounts.chain=0.5 --mdp " + chain, "here set discount");
}

TEST_SUITE_END();
