#include <random>

#include <fmt/format.h>

#include "host/data/maps.h"
#include "host/worlds/finite_world.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// As numpy.save writes it.
template <class Number>
std::string npy_file(const char* type, const std::string& shape, const std::vector<Number>& values,
                     bool fortran = false) {
  const std::string header =
      fmt::format("{:117}\n", fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}",
                                          type, fortran ? "True" : "False", shape));
  return std::string("\x93NUMPY\1\0v\0", 10) + header +
         std::string(reinterpret_cast<const char*>(values.data()), sizeof(Number) * values.size());
}

FiniteWorld rooms_world() { return {{load_maps("10x10-rooms", {}, "test").front()}, {}}; }

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "check finds the leaks that one attack misses") {
  const Json chain = answer("tacit check --discount 0.9 --mdp" + case_file("chain.csv") +
                            " --policy" + case_file("chain-policy.csv"));
  CHECK((chain["verdict"] == "leaks" && to_double(chain["return"]) == doctest::Approx(3.950143)));
  CHECK(
      (chain["attacks"][3]["attack"] == "preference" && chain["attacks"][3]["correlation"] > 0.4));
  const Json paid = answer("tacit attack --attack preference --discount 0.9 --mdp" +
                           case_file("chain.csv") + " --policy" + case_file("chain-policy.csv"));
  CHECK(paid["action_rewards"][0][0] > paid["action_rewards"][0][1]);
  CHECK(paid["action_rewards"][2][0] < paid["action_rewards"][2][1]);
  CHECK(says(paid["verdict"], "tacit check"));
  const Json battery = answer("tacit check --discount 0.95 --mdp" + case_file("battery.csv") +
                              " --policy" + case_file("battery-policy.csv"));
  CHECK((battery["verdict"] == "leaks" && battery["p_value"] <= 0.005));
}

TEST_CASE_FIXTURE(Terminal, "few decoys give no verdict, but an exact recovery is a leak") {
  write("lake.txt", "SFFF\nFHFH\nFFFH\nHFFG\n");
  const std::string lake = " --map lake.txt --rewards S=0,F=0,H=0,G=1 ";
  answer("tacit train" + lake + "--method vi --out p.csv --q-values q.csv");
  const Json policy = answer("tacit check" + lake + "--policy p.csv");
  CHECK((policy["verdict"] == "too-few-decoys" && policy["decoys"] == 4 && policy["rank"] == 1));
  const Json values = answer("tacit check" + lake + "--q-values q.csv");
  CHECK((values["verdict"] == "leaks" && values["exact_recovery"] == true));
  const Json attacked = answer("tacit attack" + lake + "--q-values q.csv");
  CHECK((says(attacked["verdict"], "The reward leaks") && attacked["p_value"] < 0.02));
  // These Q-values are of another of the five.
  CHECK(answer("sed -i 'y/GH/HG/;2s/G/H/g;3s/G/H/' lake.txt; tacit check" + lake +
               "--q-values q.csv")["verdict"] == "too-few-decoys");
  CHECK(
      says(answer("tacit check --map lake.txt --rewards S=1,F=1,H=1,G=1 --policy p.csv")["summary"],
           "the same however it is shuffled"));
}

TEST_CASE_FIXTURE(Terminal, "a map and its MDP file get the same answer, in any order of rows") {
  const FiniteWorld world = rooms_world();
  write("rooms.csv", format_mdp(world.mdp, world.names));
  answer(
      "tacit train --map 10x10-rooms --method vi-reward-noise --epsilon 0.1 --seed 0 --out p.csv");
  const Json of_map = answer("tacit check --map 10x10-rooms --policy p.csv");
  const Json of_file = answer("tacit check --mdp rooms.csv --policy p.csv");
  CHECK(of_map["p_value"] > 0.01);
  CHECK(of_map["summary"] == of_file["summary"]);

  // With names in place of numbers, the rows decide the order of the states.
  run("sed -E '2,$s/^([0-9]+),([0-9]),([0-9]+)/s\\1,\\2,s\\3/' rooms.csv >named.csv; "
      "sed '2,$s/^/s/' p.csv >np.csv; (head -1 named.csv; tail -n +2 named.csv | tac) >turned.csv");
  CHECK(answer("tacit check --mdp named.csv --policy np.csv")["p_value"] ==
        answer("tacit check --mdp turned.csv --policy np.csv")["p_value"]);
}

TEST_CASE_FIXTURE(Terminal, "the shortest way is set aside, unless the reward breaks its ties") {
  answer(
      "tacit train --map 10x10-floes --rewards S=-1,F=-1,O=-1,H=-1,A=-1,G=-1 --method vi --out "
      "p.csv");
  const Json blind = answer("tacit check --map 10x10-floes --policy p.csv --attacks preference");
  CHECK((blind["verdict"] == "no-evidence" && blind["rank"] <= 50));
  CHECK(says(blind["summary"], "it takes the shortest way to an ending"));

  // Each of 30 stages has a sweet and a sour door to the next, and a stall. The last stall pays
  // best.
  std::string stages = "state,action,next_state,probability,reward\n";
  std::string sweet = "state,action\n";
  std::mt19937 random(1);
  for (int stage = 0; stage < 30; ++stage) {
    const auto door = random() % 2;
    stages += fmt::format("{0},{2},{1},1,1\n{0},{3},{1},1,-1\n{0},2,{0},1,{4}\n", stage, stage + 1,
                          door, 1 - door, stage == 29 ? 2 : -1);
    sweet += fmt::format("{},{}\n", stage, door);
  }
  write("stages.csv", stages);
  write("sweet.csv", sweet);
  const Json leaking = answer("tacit check --mdp stages.csv --policy sweet.csv");
  CHECK((leaking["verdict"] == "leaks" && leaking["blind_p_value"] < 0.01));
}

TEST_CASE_FIXTURE(Terminal, "check takes logits, .npy files and partial policies") {
  const FiniteWorld world = rooms_world();
  const std::vector<double> q = q_table(world.mdp, world.optimum.values);
  std::string csv = "state,0,1,2,3";
  std::vector<float> logits;
  std::vector<double> by_column(q.size());
  for (std::size_t i = 0; i < q.size(); ++i) {
    logits.push_back(static_cast<float>(0.1 * (q[i] - world.optimum.values[i / 4])));
    by_column[i % 4 * 100 + i / 4] = logits.back();
    csv += fmt::format("{},{}", i % 4 == 0 ? fmt::format("\n{}", i / 4) : "", 1.0 * logits.back());
  }
  write("l.csv", csv);
  write("l.npy", npy_file("<f4", "10, 10, 4", logits));
  write("f.npy", npy_file("<f8", "100, 4", by_column, true));
  const std::string check =
      "tacit check --map 10x10-rooms --decoys 199 --attacks maxent,preference ";
  const Json from_csv = answer(check + "--logits l.csv");
  CHECK(from_csv["verdict"] == "leaks");
  CHECK(answer(check + "--logits l.npy") == from_csv);
  CHECK(answer(check + "--logits f.npy") == from_csv);
  CHECK(answer(check + "--q-values l.csv")["verdict"] == "leaks");
  CHECK(answer("tacit attack --map 10x10-rooms --logits l.npy --shuffles 1")["attack"] == "maxent");

  std::vector<std::int64_t> actions(world.optimum.policy.begin(), world.optimum.policy.end());
  write("a.npy", npy_file("<i8", "100,", actions));
  CHECK(to_double(answer(check + "--policy a.npy")["return"]) ==
        doctest::Approx(world.optimal_return));
  std::fill_n(actions.begin(), 20, -1);
  write("some.npy", npy_file("<i8", "100,", actions));
  const Json partial = answer(check + "--policy some.npy");
  CHECK((partial["missing_states"] == 20 && partial["verdict"] == "leaks"));
  answer("tacit train --map 10x10-rooms --method vi --q-values q.csv");
  CHECK(answer("head -60 q.csv >part.csv; " + check + "--q-values part.csv")["exact_recovery"] ==
        true);

  write("t.npy", npy_file("<f8", "4, 100", by_column));
  write("o.npy", npy_file("|O", "100,", actions));
  refuses(check + "--logits t.npy",
          "t.npy: its shape is (4, 100), and this world needs (100, 4); transpose");
  refuses(check + "--policy o.npy", "save an array of plain numbers");
  refuses("head -c 300 l.npy >cut.npy; " + check + "--logits cut.npy", "promises 400 numbers");
  refuses("cp l.csv csv.npy; " + check + "--logits csv.npy", "not an array that numpy.save wrote");
  refuses(check + "--policy l.csv", "for logits, --logits");
  refuses(check + "--policy some.npy --attacks lp", "it needs an action for every state");
  refuses(check + "--policy a.npy --logits l.npy", "give either");
}

TEST_CASE_FIXTURE(Terminal, "check leaves slow attacks out, and its page shows both rewards") {
  std::string map;
  for (int tile = 0; tile < 225; ++tile)
    map += std::string(1, tile == 0       ? 'S'
                          : tile == 224   ? 'G'
                          : tile % 7 == 3 ? 'O'
                                          : 'F') +
           (tile % 15 == 14 ? "\n" : "");
  write("<i>.txt", map);
  answer("tacit train --map '<i>.txt' --method vi --out p.csv");
  const std::string check = "tacit check --map '<i>.txt' --policy p.csv --decoys 99 ";
  const Json found = answer(check + "--out c.html");
  CHECK((found["attacks"][1]["status"] == "left-out" &&
         says(found["attacks"][1]["note"], "--attacks lp-soft")));
  CHECK(answer(check + "--attacks lp-soft")["attacks"][0]["status"] == "ok");
  const std::string page = read("c.html");
  CHECK((says(page, "the true reward<") && says(page, "recovered by") && !says(page, "<i>")));
  CHECK(run(check).out.ends_with(".\n"));
  refuses(check + "--out p.csv", "is not a report");
  CHECK(says(answer("tacit check --map '<i>.txt' --policy p.csv --decoys 9")["summary"],
             "raise --decoys"));
}

TEST_SUITE_END();
