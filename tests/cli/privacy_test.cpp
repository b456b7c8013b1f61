// The commands of a privacy engineer: attack, audit, release and eavesdrop.
#include <random>

#include <fmt/format.h>

#include "core/random.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

bool says(const Json& text, const char* words) {
  return to_text(text).find(words) != std::string::npos;
}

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

// Episodes of a noisy walk that is pulled to 0 with this strength.
std::string walks(int variables, float pull, unsigned seed) {
  std::mt19937 random(seed);
  std::string text = "episode";
  for (int i = 0; i < variables; ++i) text += fmt::format(",s{}", i);
  std::vector<float> state;
  for (int row = 0; row < 150 * 40; ++row) {
    if (row % 40 == 0) state.assign(variables, 0);
    text += fmt::format("\n{}", row / 40);
    for (float& value : state) {
      value += unit_uniform(static_cast<std::uint32_t>(random())) - 0.5F - pull * value;
      text += fmt::format(",{}", 1e6 + value);
    }
  }
  return text;
}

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

TEST_CASE_FIXTURE(Terminal, "a stochastic policy is attacked, and its return is exact") {
  write("line.txt", "SFG");
  write("even.csv", "state,left,down,right,up\n0,.25,.25,.25,.25\n1,.25,.25,.25,.25\n");
  const Json leak = answer("tacit attack --map line.txt --policy even.csv --attack maxent");
  CHECK(to_double(leak["return"]) == doctest::Approx(to_double(leak["random_return"])));
  CHECK(says(leak["assumption"], "the probability of every action"));
  CHECK(says(answer("tacit attack --map line.txt --policy even.csv")["assumption"],
             "only the likeliest action"));
}

TEST_CASE_FIXTURE(Terminal,
                  "a release has secret noise, and nothing but its policy and certificate") {
  const std::string release = "tacit release --map 10x10-rooms --epsilon 1 --sensitivity 1 --out ";
  const Finished first = run(release + "one");
  CHECK(first.err.find("Releases add up") != std::string::npos);
  CHECK(first.err.find("--sensitivity 20") != std::string::npos);
  answer(release + "two --rewards A=3,O=-5");
  answer(release + "three");
  CHECK(run("ls -A one").out == "certificate.json\npolicy.csv\n");
  CHECK(read("one/policy.csv") != read("three/policy.csv"));
  CHECK(read("one/certificate.json") == read("two/certificate.json"));
  CHECK(to_double(Json::parse(read("one/certificate.json"))["sigma"]) ==
        doctest::Approx(3.7306).epsilon(1e-4));
  answer("tacit release --map 10x10-rooms --epsilon 10 --sensitivity 1e-6 --out sharp");
  const Json sharp =
      answer("tacit attack --map 10x10-rooms --policy sharp/policy.csv --shuffles 1");
  CHECK(to_double(sharp["return"]) == doctest::Approx(to_double(sharp["optimal_return"])));
  CHECK(to_double(sharp["optimal_actions"]) == 1);

  refuses(release + "one", "this folder is not empty");
  refuses(release + "four --seed 1", "--seed");
  refuses("tacit release --map 5x5-ring --epsilon 1 --out four", "--sensitivity is required");
  refuses("tacit release --map 5x5-ring --epsilon inf --sensitivity 1 --out four", "a finite ε");
  CHECK_FALSE(exists(path("four")));
}

TEST_CASE_FIXTURE(Terminal, "eavesdrop tells two processes apart, and not one from itself") {
  write("a.csv", walks(3, 0.1F, 1));
  write("same.csv", walks(3, 0.1F, 2));
  write("other.csv", walks(3, 0.5F, 3));
  const Json apart = answer("tacit eavesdrop a.csv other.csv");
  CHECK(apart["auc"] >= 0.99);
  CHECK(to_double(apart["windows"][0]["auc"]) < to_double(apart["windows"][3]["auc"]) - 0.05);
  CHECK(
      (apart["kl_histogram"].is_null() && says(apart["kl_histogram_left_out"], "too many cells")));
  const Json alike = answer("tacit eavesdrop a.csv same.csv");
  CHECK((alike["auc_low"] < 0.5 && alike["auc_high"] > 0.5));
  CHECK(to_double(answer("tacit eavesdrop a.csv a.csv")["auc"]) == doctest::Approx(0.5));

  write("flat.csv", walks(1, 0.1F, 4));
  refuses("tacit eavesdrop a.csv flat.csv",
          "its state variables are s0, and those of a.csv are s0, s1, s2");
  refuses("head -50 a.csv >few.csv; tacit eavesdrop a.csv few.csv", "it has 2 episodes");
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

TEST_CASE_FIXTURE(Terminal, "a report's sentences and figures come from the results") {
  answer(
      "tacit sweep reward --out r --set maps=5x5-ring --set seeds=3 --set methods=vi-reward-noise "
      "--set 'epsilons=[1,inf]' --set attacks=lp --set 'grid.attack.l1_weight=[0.1, 900]'");
  double sum = 0;
  for (const CsvRow& row : rows("r")) {
    if (row.at("epsilon") == "inf" && row.at("degenerate") == "false")
      sum += std::stod(row.at("correlation"));
  }
  CHECK(read("r/report.html").find(fmt::format("a correlation of {:.3f}", sum / 3)) !=
        std::string::npos);
  CHECK(read("r/figures/reward-leak.svg")
            .find("12 runs, 0 failed; 12 attacks, 0 failed, 6 degenerate.") != std::string::npos);

  write("paper.csv", "size,method,epsilon,l2\n5x5,theirs,1,1.3\n5x5,theirs,inf,1.2\n");
  answer(
      "tacit report r --out paper.html --x epsilon --y starc --by attack.l1_weight --compare "
      "paper.csv --average iqm");
  CHECK(read("paper-figures/reward-distances-lp.svg").find("theirs, published") !=
        std::string::npos);
  CHECK(read("paper-figures/reward-starc-against-epsilon.svg").find("attack.l1_weight = 900") !=
        std::string::npos);
  CHECK(read("paper.html").find("Points are interquartile means") != std::string::npos);
  refuses("tacit report r --x epsilon --y strac", "did you mean 'starc'?");
  refuses("tacit report r --x epsilon --y method", "holds words");
  refuses("tacit report r --out r/results.csv", "is not a report");
  refuses("tacit report nowhere", "it has no manifest.json");
}

TEST_CASE_FIXTURE(Terminal, "every command's help has an example") {
  for (const std::string command : {"demo", "sweep", "report", "merge", "train", "attack", "audit",
                                    "release", "eavesdrop", "account", "info"}) {
    CHECK(run("tacit " + command + " --help").out.find("Example: tacit " + command) !=
          std::string::npos);
  }
}

TEST_SUITE_END();
