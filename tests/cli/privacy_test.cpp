// The commands of a privacy engineer: attack and audit.
#include "host/data/mdp_file.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

constexpr const char* kCommute = R"(state,action,next_state,probability,reward,terminal
home,bus,office,0.9,-1,false
home,bus,home,0.1,-2,false
home,walk,park,1,0,false
home,rest,home,1,-1,false
park,bus,office,1,-1,false
park,walk,office,1,1,false
park,rest,park,1,0.01,false
office,bus,home,1,3,true
office,walk,park,1,-2,false
office,rest,office,1,-3,false
)";

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal,
                  "the audit catches vi and a planted fault, and passes the sound mechanisms") {
  const std::string audit = "tacit audit --epsilon 1 --trials 2000 --discount 0.9 --method ";
  const Json exact = answer(audit + "vi");
  CHECK(exact["epsilon_lower"] >= 4);
  CHECK(exact["confidence"] == 0.95);
  CHECK((exact["exceeds_claim"] == true && says(exact["verdict"], "wrong guarantee for rewards")));
  for (const char* method : {"vi-reward-noise", "vi-dp-bellman"}) {
    const Json sound = answer(audit + method);
    CHECK((sound["epsilon_lower"] <= 1 && sound["exceeds_claim"] == false &&
           sound["privacy_unit"] == "reward"));
  }
  const Json faulty = answer(audit + "vi-reward-noise --noise-scale 0.05");
  CHECK((faulty["exceeds_claim"] == true && says(faulty["verdict"], "the guarantee is broken")));
  CHECK(answer(audit + "vi-reward-noise --noise-scale 0.05 --distance 0")["epsilon_lower"] == 0);
  const std::string small =
      "tacit audit --method ppo-dp-adam --epsilon 9 --trials 64 --set ppo.rounds=2 --threads ";
  CHECK(answer(small + "1") == answer(small + "3"));

  refuses(audit + "vi --noise-scale 0.5", "this run has no noise");
  refuses(audit + "vi --distance 2", "from 0 to the sensitivity");
  refuses("tacit audit", "give --method, --policies or --write-pair");
  refuses("echo S >dot.txt; tacit audit --map dot.txt --method vi", "nothing to audit");
}

TEST_CASE_FIXTURE(Terminal,
                  "a trainer from elsewhere is audited through its pair and two folders") {
  write("commute.csv", kCommute);
  answer("tacit audit --mdp commute.csv --write-pair pair");
  REQUIRE(run(R"(for side in a b; do mkdir $side
    tacit train --mdp pair/$side.csv --method vi --out $side/0.csv
    for seed in $(seq 99); do cp $side/0.csv $side/$seed.csv; done; done)")
              .status == 0);
  const Json found = answer("tacit audit --mdp commute.csv --policies a b --epsilon 2");
  CHECK((found["epsilon_lower"] > 2.7 && found["exceeds_claim"] == true));
  CHECK(answer("tacit audit --mdp commute.csv --policies a a")["epsilon_lower"] == 0);
  refuses("tacit audit --mdp commute.csv --policies a pair", "pair/a.csv");
  refuses("tacit audit --mdp commute.csv --write-pair a", "not empty");
}

TEST_CASE_FIXTURE(Terminal,
                  "every method trains on an MDP file, and Q-values give its reward away") {
  write("commute.csv", kCommute);
  const Json swept = answer(
      "tacit sweep reward --out all --set mdps=commute.csv --set seeds=1 --set epsilons=inf "
      "--set discount=0.9 --set attacks=q-values");
  CHECK((swept["runs"] == 12 && swept["failed_runs"] == 0));
  for (const CsvRow& row : rows("all")) {
    CAPTURE(row.at("method"));
    CHECK(std::stod(row.at("normalized_return")) > 0.99);
    CHECK(row.at("status") == (row.at("method").starts_with("ppo") ? "not-applicable" : "ok"));
    if (row.at("status") == "ok") CHECK(std::stod(row.at("correlation")) > 0.95);
  }
  const Json trained = answer("tacit train --mdp commute.csv --method vi --q-values q.csv");
  CHECK(trained["policy"].dump() == R"(["walk","walk","bus"])");
  const Json leak = answer("tacit attack --mdp commute.csv --q-values q.csv");
  CHECK(to_double(leak["correlation"]) == doctest::Approx(1));
  CHECK((says(leak["verdict"], "The reward leaks") &&
         says(leak["assumption"], "Q-value of every state")));
  refuses("tacit train --mdp commute.csv --method ppo --q-values q.csv", "ppo learns no Q-values");
  refuses("tacit train --mdp commute.csv --method vi --out commute.csv", "is not a policy");
  refuses("tacit train --mdp commute.csv --wind 0 --method vi", "excludes");
}

TEST_CASE_FIXTURE(Terminal, "an audit is sharp enough to show half of the noise missing") {
  const std::string audit =
      "tacit audit --method vi-reward-noise --epsilon 1 --trials 10000 --discount 0.5";
  const Json sound = answer(audit);
  CHECK((sound["epsilon_lower"] >= 0.3 && sound["epsilon_gaussian"] >= 0.6));
  CHECK((sound["exceeds_claim"] == false && says(sound["verdict"], "found no violation")));
  CHECK(to_double(sound["epsilon_reach"]) == doctest::Approx(0.39).epsilon(0.05));
  CHECK(says(sound["verdict"], "this design would show about"));
  const Json halved = answer(audit + " --noise-scale 0.5");
  CHECK((halved["exceeds_claim"] == true && says(halved["verdict"], "exceeds the stated")));
  const Json slight = answer(audit + " --noise-scale 0.7");
  CHECK((slight["rests_on_gaussian"] == true && says(slight["verdict"], "Gaussian bound alone")));
  for (const Json& result : {sound, halved}) CHECK_FALSE(says(result["verdict"], "pass"));
}

TEST_CASE_FIXTURE(Terminal, "a pair from a map is as far apart in its files as was asked") {
  for (const std::string flags :
       {"--map 5x5-open", "--map 10x10-rooms --wind 0.3", "--map 5x5-ring --magnify",
        "--method vi-reward-noise --epsilon 1 --trials 64 --discount 0.5"}) {
    answer("rm -rf pair; tacit audit --write-pair pair --sensitivity 0.5 " + flags);
    const auto a = parse_mdp(read("pair/a.csv"), "a", "a").mdp.expected_rewards();
    const auto b = parse_mdp(read("pair/b.csv"), "b", "b").mdp.expected_rewards();
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) squares += std::pow(a[i] - b[i], 2);
    CAPTURE(flags);
    CHECK(squares <= 0.25 + 1e-9);
    CHECK(squares > 0.2);
  }
}

TEST_CASE_FIXTURE(Terminal, "a stochastic policy is attacked, and its return is exact") {
  write("line.txt", "SFG");
  write("even.csv", "state,left,down,right,up\n0,.25,.25,.25,.25\n1,.25,.25,.25,.25\n");
  const Json leak = answer("tacit attack --map line.txt --policy even.csv --attack maxent");
  CHECK(to_double(leak["return"]) == doctest::Approx(to_double(leak["random_return"])));
  CHECK(says(leak["assumption"], "the probability of every action"));
  CHECK(says(answer("tacit attack --map line.txt --policy even.csv")["assumption"],
             "only the likeliest action"));
}

TEST_CASE_FIXTURE(Terminal, "a study's own games, curves and error rates go into its folder") {
  answer(
      "tacit sweep identity-demo --out r --set seeds=1 --set agents=b-prime --set penalties=exact "
      "--set lambdas=0 "
      "--set dqn.updates=2000 --set car.steps=100 --set evaluation.games=60 --set "
      "results.trajectories=60");
  CHECK(run("wc -l <r/curves.csv").out == "41\n");
  CHECK(read("r/curves.csv")
            .starts_with("agent,penalty,lambda,seed,episode,return,speed,crashes,q_loss,"));
  CHECK(read("r/detection.csv").find("a,,,0,100,1,0\nb-prime,exact,0,0,1,") != std::string::npos);
  const std::string against = "tacit eavesdrop r/trajectories/a-seed0.csv r/trajectories/";
  const Json leak = answer(against + "b-prime-exact-lambda0-seed0.csv");
  CHECK(leak["auc"] >= 0.99);
  CHECK(to_double(leak["kl_histogram"]) >
        10 * to_double(answer(against + "a-seed0-fresh.csv")["kl_histogram"]));
}

TEST_CASE_FIXTURE(Terminal, "every command's help has an example") {
  for (const std::string command : {"demo", "sweep", "report", "merge", "train", "check", "attack",
                                    "audit", "release", "eavesdrop", "account", "info"}) {
    CHECK(run("tacit " + command + " --help").out.find("Example: tacit " + command) !=
          std::string::npos);
  }
}

TEST_SUITE_END();
