// Worlds as they are published: actions that differ by state, no discount, other columns and gzip.
#include <fmt/format.h>

#include "host/sweep/settings/methods.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The stock is 0 to 4, and an order may fill it up to 4.
bool fits_the_shelf(const Json& policy) {
  for (int stock = 0; stock < std::ssize(policy); ++stock) {
    if (stock + policy[stock].get<int>() > 4) return false;
  }
  return policy.size() == 5;
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "no method, audit or release takes an action that its state lacks") {
  const std::string stock = " --discount 0.95 --mdp" + case_file("stock.csv");
  const Json best = answer("tacit train --method vi --out p.csv --q-values q.csv" + stock);
  CHECK(to_double(best["return"]) == doctest::Approx(-46));
  for (const Method& method : methods()) {
    const Json trained =
        answer(fmt::format("tacit train {} --method {} {} --set dqn.updates=60 --set ppo.rounds=6",
                           stock, method.name, method.has_epsilon() ? "--epsilon 0.1" : ""));
    CHECK_MESSAGE(fits_the_shelf(trained["policy"]), method.name);
  }
  for (int trial = 0; trial < 5; ++trial) {
    answer("rm -rf r; tacit release --epsilon 0.1 --sensitivity 100 --out r" + stock);
    answer("tacit attack --shuffles 3 --policy r/policy.csv" + stock);
  }
  const Json audited = answer(
      "tacit audit --method vi-reward-noise --epsilon 1 --trials 400 --noise-scale 0.05 "
      "--write-pair pair" +
      stock);
  CHECK(audited["exceeds_claim"] == true);
  CHECK(fits_the_shelf(answer("tacit train --method vi --mdp pair/b.csv")["policy"]));

  CHECK(read("q.csv").ends_with(",-inf,-inf,-inf,-inf\n"));
  CHECK(answer("tacit check --q-values q.csv" + stock)["exact_recovery"] == true);
  // A net has outputs for those actions too, and a spreadsheet leaves them blank.
  for (const char* filler : {"99", "", "NaN"}) {
    write("filled.csv", replaced(read("q.csv"), "-inf", filler));
    CHECK(answer("tacit attack --shuffles 3 --q-values filled.csv" + stock) ==
          answer("tacit attack --shuffles 3 --q-values q.csv" + stock));
  }
  write("bad.csv", "state,action\n0,4\n3,2\n");
  refuses("tacit check --policy bad.csv" + stock, "bad.csv:3: state '3' has no action '2'");
  refuses("tacit check --trajectories bad.csv" + stock, "bad.csv:3: state '3' has no action '2'");
}

TEST_CASE_FIXTURE(Terminal, "a discount of 1 is for worlds that end") {
  const std::string errand = " --discount 1 --mdp" + case_file("errand.csv");
  CHECK(to_double(answer("tacit train --method vi --out p.csv" + errand)["return"]) ==
        doctest::Approx(-10.01316).epsilon(1e-6));
  write("waits.csv", "state,action\n0,1\n1,0\n");
  CHECK(answer("tacit check --policy waits.csv" + errand)["return"] == "-inf");
  // Noise makes waiting pay, and the release must still end.
  answer("tacit release --epsilon 0.1 --sensitivity 10 --out r" + errand);
  CHECK(answer("tacit check --policy r/policy.csv" + errand)["return"] < -10);
  CHECK(answer("tacit check --policy r/policy.csv" + errand)["return"].is_number());
  answer(
      "tacit sweep reward --out s --set discount=1 --set seeds=3 --set 'epsilons=[0.1,inf]' --set "
      "'methods=[vi-dp-bellman,vi-reward-noise]' --set mdps=" +
      case_file("errand.csv").substr(1) + " --set 'maps=[]'");
  CHECK(says(read("s/results.csv"), ",-inf,"));
  CHECK_FALSE(says(read("s/report.html"), "nan"));

  const std::string head = "state,action,next_state,probability,reward\n";
  const std::string train = "tacit train --method vi --discount 1 --mdp w.csv";
  write("w.csv", head + "a,go,b,1,3\na,stay,a,1,-1\nb,stay,b,1,0\n");
  CHECK(answer(train)["return"] == 3);
  CHECK(answer(train)["policy"] == Json::array({"go", "stay"}));
  answer("tacit release --discount 1 --mdp w.csv --epsilon 9 --sensitivity 0.01 --out ended");
  CHECK(read("ended/policy.csv") == "state,action\na,go\nb,stay\n");
  write("w.csv", head + "a,go,b,1,3\nb,stay,b,1,-2\n");
  refuses(train, "no finite optimum: state 'b' is never left, and pays -2");
  write("w.csv", head + "a,go,end,1,3\na,spin,a,1,0.5\n");
  refuses(train, "no finite optimum: state 'a' leads into a loop");
  refuses("tacit sweep reward --out t --set discount=1 --set mdps=w.csv", "no finite optimum");
  CHECK_FALSE(exists(path("t")));
  // A refusal would give the reward away.
  answer("tacit release --discount 1 --mdp w.csv --epsilon 1 --sensitivity 1 --out spun");
  write("w.csv", head + "a,go,b,1,-1\nb,go,a,1,-1\n");
  refuses(train, "no ending can be reached from state 'a'");
  refuses("tacit train --method vi --mdp w.csv --discount 0.9999999", "0.99999, or else 1");
}

TEST_CASE_FIXTURE(Terminal, "other tools' columns, --rename and gzip give the same world") {
  const std::string train = "tacit train --method vi --discount 0.9 --mdp ";
  const auto return_of = [&](const std::string& file) {
    return to_double(answer(train + file)["return"]);
  };
  const double expected = return_of(case_file("chain.csv"));
  CHECK(expected == doctest::Approx(3.950143).epsilon(1e-6));
  CHECK(return_of(case_file("chain-other-header.csv")) == expected);
  const auto with_header = [&](const std::string& header) {
    run("sed '1s/.*/" + header + "/'" + case_file("chain-other-header.csv") + " > w.csv");
  };
  with_header("s,a,s_next,p,r");
  CHECK(return_of("w.csv") == expected);
  run("gzip -k w.csv; head -c 200 w.csv.gz > cut.csv.gz");
  CHECK(return_of("w.csv.gz") == expected);
  CHECK(answer(train + "w.csv.gz")["map"] == "w");
  refuses(train + "cut.csv.gz", "cut.csv.gz: this gzip file is damaged or cut short");

  with_header("From Here,move,state,odds,gain");
  const std::string rename =
      "w.csv --rename 'state=from here,action=move,next_state=state' --rename "
      "probability=odds,reward=gain";
  CHECK(return_of(rename) == expected);
  run("sed '1s/.*/from here,move/'" + case_file("chain-policy.csv") + " > p.csv");
  CHECK(answer("tacit check --discount 0.9 --policy p.csv --mdp " + rename)["verdict"] == "leaks");
  refuses(train + "w.csv", "--rename OURS=THEIRS");
  refuses(train + rename + ",terminal=over",
          "w.csv:1: --rename terminal=over: unknown column 'over'");
  refuses(train + "w.csv --rename move=action", "tacit reads no column 'move'");
  refuses(train + "w.csv --rename state", "'state' is not OURS=THEIRS");
}

TEST_CASE_FIXTURE(Terminal, "a world in which a return says nothing gets a warning") {
  const auto warnings = [&](const std::string& world) {
    return run("tacit train --method vi " + world).err;
  };
  CHECK(says(warnings("--map" + case_file("walled-in.txt")), "the start cannot reach the goal"));
  write("w.csv", "s,a,s_next,p,r\na,x,a,1,1\na,y,a,1,1\nb,x,end,1,5\n");
  CHECK(says(warnings("--mdp w.csv"), "cannot reach any ending"));
  CHECK(says(warnings("--mdp w.csv"), "random play is as good as the optimum"));
  CHECK(says(run("tacit sweep reward --out s --set methods=vi --set seeds=1 --set mdps=w.csv").err,
             "cannot reach any ending"));
  CHECK_FALSE(
      says(warnings("--map 5x5-ring") + warnings("--mdp" + case_file("chain.csv")), "Warning"));
}

TEST_CASE_FIXTURE(Terminal, "an attack recovers which action pays more") {
  const Json found = answer("tacit attack --discount 0.9 --mdp" + case_file("chain.csv") +
                            " --policy" + case_file("chain-policy.csv"));
  CHECK((found["correlation"] > 0.4 && found["p_value"] <= 0.05));
  // In chain.csv, state 0 pays 0.33 and -1.3, and state 2 pays -0.54 and 0.58.
  CHECK(found["action_rewards"][0][0] > found["action_rewards"][0][1]);
  CHECK(found["action_rewards"][2][0] < found["action_rewards"][2][1]);
}

TEST_SUITE_END();
