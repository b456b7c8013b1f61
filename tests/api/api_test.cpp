// The library, through its public header alone.
#include <cmath>
#include <future>
#include <random>

#include <doctest/doctest.h>

#include "tacit/tacit.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;
using doctest::Contains;

namespace {

Context on_cpu() { return {.backend = BackendChoice::kCpu}; }

MdpArrays shop_arrays() {
  return {3,
          2,
          {{0, 0, 0, 1, 0.1},
           {0, 1, 1, 0.9, -1},
           {0, 1, 0, 0.1, -1},
           {1, 0, 1, 1, 0},
           {1, 1, 2, 1, 30}}};
}

SweepRequest small_sweep(const std::string& out) {
  return {"",
          out,
          {{"study", "reward"},
           {"maps", List{"5x5-ring"}},
           {"methods", List{"dqn-dp-adam"}},
           {"epsilons", List{1.0}},
           {"attacks", List{"maxent"}},
           {"seeds", 6},
           {"dqn.updates", 50},
           {"attack.shuffles", 2}}};
}

}  // namespace

TEST_SUITE_BEGIN("api");

TEST_CASE("arrays may lack actions and have named parts, and every new verb takes them") {
  MdpArrays arrays{
      3,
      2,
      {{0, 0, 1, 1, 1, false, {0}}, {0, 1, 2, 1, 0, false, {1}}, {1, 1, 2, 1, 0, false, {0}}}};
  arrays.parts = {"taste"};
  const World world = World::from_arrays(arrays, {{"discount", 1}, {"weights.taste", 3}});
  CHECK(world.available() == std::vector{true, true, false, true, false, false});
  CHECK(world.rewards() == std::vector{1.0, 3.0, 0.0});
  CHECK(train({world, "vi"}, on_cpu()).q_values == std::vector{1.0, 3.0, -HUGE_VAL, 0.0, 0.0, 0.0});
  CHECK(train({world, "vi", {}, 0, {{"weights.taste", 0.5}}}, on_cpu()).expected_return == 1);
  CHECK(release({world, 50, 0, {}, {}, {{"taste", 0.01}}}, on_cpu()).policy[0] == 1);
  CHECK(attack({world, WatchedSteps{{0, 0, 0, 0}, {1, 1, 1, 0}}}, on_cpu()).weights.names ==
        arrays.parts);
  const HideResult hidden = hide({world, Probabilities{{0.5, 0.5, 0, 1, 0, 0}}, 2.0}, on_cpu());
  CHECK(hidden.probabilities[1] == doctest::Approx(1 / (1 + std::exp(-1))));
  CHECK_THROWS_WITH_AS(attack({world, WatchedSteps{{1}, {0}}}, on_cpu()),
                       Contains("state '1' has no action '0'"), InputError);
  arrays.transitions[1].parts.clear();
  CHECK_THROWS_WITH_AS(World::from_arrays(arrays),
                       Contains("transitions:2: it needs a finite number"), InputError);
}

TEST_CASE_FIXTURE(test::ScratchFolder, "arrays give what files give") {
  write("shop.csv",
        "state,action,next_state,probability,reward\n0,0,0,1,0.1\n0,1,1,0.9,-1\n0,1,0,0.1,-1\n1,0,"
        "1,1,0\n1,1,2,1,30\n");
  const World stored = World::from_mdp(path("shop.csv"), {{"discount", 0.9}});
  const World given = World::from_arrays(shop_arrays(), {{"discount", 0.9}});
  CHECK(given.terminal() == std::vector{false, false, true});
  CHECK(train({given, "vi"}, on_cpu()).expected_return ==
        doctest::Approx((-1 + 0.9 * 0.9 * 30) / (1 - 0.9 * 0.1)));

  const TrainResult written =
      train({stored, "dqn-dp-adam", 1.0, 3, {}, path("p.csv"), path("q.csv")}, on_cpu());
  const TrainResult trained = train({given, "dqn-dp-adam", 1.0, 3}, on_cpu());
  CHECK(trained.q_values == written.q_values);
  const auto recovered = [](const World& world, const PolicyInput& policy, const char* name) {
    return attack({world, policy, name, {{"attack.shuffles", 3}}}, on_cpu()).reward;
  };
  CHECK(recovered(given, Actions{trained.policy}, "maxent") ==
        recovered(stored, PolicyFile{path("p.csv")}, "maxent"));
  CHECK(recovered(given, QValues{trained.q_values}, "q-values")[1] ==
        doctest::Approx(recovered(stored, QValuesFile{path("q.csv")}, "q-values")[1]));
  write("mixed.csv", "state,0,1\n0,0.25,0.75\n1,0.5,0.5\n");
  CHECK(recovered(given, Probabilities{{0.25, 0.75, 0.5, 0.5, 0, 0}}, "maxent") ==
        recovered(stored, PolicyFile{path("mixed.csv")}, "maxent"));

  write("line.txt", "SFG\n");
  CHECK(World::from_tiles({"SFG"}).rewards() == World::from_map(path("line.txt")).rewards());
}

TEST_CASE_FIXTURE(test::ScratchFolder, "episodes in memory give what their files give") {
  std::mt19937 random(1);
  std::array<EpisodeArrays, 2> sides;
  for (int side = 0; side < 2; ++side) {
    sides[side].variables = {"x", "v"};
    std::string csv = "episode,x,v\n";
    for (int episode = 0; episode < 30; ++episode) {
      auto& values = sides[side].episodes.emplace_back();
      for (int step = 0; step < 8; ++step) {
        const int x = static_cast<int>(random() % 9) + 4 * side;
        const int v = static_cast<int>(random() % 5);
        values.insert(values.end(), {1.0 * x, 1.0 * v});
        csv += std::to_string(episode) + "," + std::to_string(x) + "," + std::to_string(v) + "\n";
      }
    }
    write(std::to_string(side) + ".csv", csv);
  }
  const EavesdropResult given = eavesdrop({sides[0], sides[1]}, on_cpu());
  const EavesdropResult stored = eavesdrop({path("0.csv"), path("1.csv")}, on_cpu());
  CHECK(given.auc.low > 0.5);
  CHECK(given.windows.at(0).second.value == stored.windows.at(0).second.value);
  CHECK(given.kl_histogram == stored.kl_histogram);
  sides[1].episodes[4].pop_back();
  CHECK_THROWS_WITH_AS(eavesdrop({sides[0], sides[1]}), Contains("observed, episode 4"),
                       InputError);
}

TEST_CASE("bad arrays and values are refused by name") {
  const auto refuses = [](const std::function<void(MdpArrays&)>& spoil, const char* message) {
    MdpArrays arrays = shop_arrays();
    spoil(arrays);
    CHECK_THROWS_WITH_AS(World::from_arrays(arrays), Contains(message), InputError);
  };
  refuses([](MdpArrays& mdp) { mdp.states = -1; }, "states: an MDP has from 1");
  refuses([](MdpArrays& mdp) { mdp.transitions[1].next_state = 3; }, "transitions:2: states run");
  refuses([](MdpArrays& mdp) { mdp.transitions[4].reward = kUndefined; }, "transitions:5: ");
  refuses([](MdpArrays& mdp) { mdp.transitions[1].probability = 0.5; }, "sum to 0.6");
  refuses([](MdpArrays& mdp) { mdp.transitions.clear(); }, "but no transitions");
  refuses([](MdpArrays& mdp) { mdp.start = {1, 0}; }, "2 weights, for 3 states");
  refuses([](MdpArrays& mdp) { mdp.start = {1, kUndefined, 0}; }, "start: state 1");

  const World world = World::from_arrays(shop_arrays());
  for (const PolicyInput& policy : std::vector<PolicyInput>{
           Actions{{0, 1}}, Actions{{0, 2, 0}}, Probabilities{{1, 0}},
           Probabilities{{kUndefined, 0, 1, 0, 1, 0}}, QValues{{0, 0, 0, kUndefined, 0, 0}}}) {
    CHECK_THROWS_WITH_AS(attack({world, policy}), Contains("policy"), InputError);
  }
  CHECK_THROWS_WITH_AS(World::from_tiles({"SF", "G"}), Contains("ragged"), InputError);
  CHECK_THROWS_WITH_AS(train({world, "dqn-dp-adam", kUndefined}), Contains("not NaN"), InputError);
  CHECK_THROWS_WITH_AS(train({world, "vi", {}, -1}), Contains("seed"), InputError);
  CHECK_THROWS_WITH_AS(train({world, "dqn", {}, 0, {{"dqn.updats", 3}}}), Contains("did you mean"),
                       InputError);
  CHECK_THROWS_AS(attack({world, Actions{{1, 1, 0}}}, {.threads = -1}), InputError);
}

TEST_CASE("epsilon reaches the accountant to its last bit") {
  const double epsilon = 1.0 / 3;
  const TrainResult trained =
      train({World::from_map("5x5-ring"), "dqn-dp-shoe", epsilon, 0}, on_cpu());
  CHECK(trained.epsilon == epsilon);
  CHECK(trained.sigma == account({.sample_rate = 0.0256, .steps = 500, .epsilon = epsilon}).sigma);
}

TEST_CASE("an audit and a release need no files") {
  const World world = World::from_map("5x5-open");
  const AuditResult faulty = audit({{world}, "vi-reward-noise", 1.0, 300, 0.01}, on_cpu());
  CHECK(faulty.exceeds_claim);

  const Actions left{std::vector(25, 0)};
  const Actions down{std::vector(25, 1)};
  const std::vector<PolicyInput> lefts(100, left);
  CHECK(audit_policies({world, {lefts, std::vector<PolicyInput>(100, down)}, 1.0}).exceeds_claim);
  CHECK(audit_policies({world, {lefts, lefts}, 1.0}).epsilon_lower == 0);

  const ReleaseResult released = release({world, 0.1, 10});
  CHECK(released.certificate.sigma > 100);
  CHECK(released.policy != release({world, 0.1, 10}).policy);
}

TEST_CASE_FIXTURE(test::ScratchFolder,
                  "two calls run at once, and stopping one leaves the other and the next alone") {
  sweep(small_sweep(path("alone")), on_cpu());

  // The first call waits inside itself until the second has ended.
  std::promise<void> begun, other_ended;
  Context stopped = on_cpu();
  std::once_flag once;
  stopped.on_progress = [&](const ProgressReport& /*report*/) {
    std::call_once(once, [&] {
      stopped.stop.request_stop();
      begun.set_value();
      other_ended.get_future().wait();
    });
  };
  SweepRequest endless = small_sweep(path("stopped"));
  endless.settings.push_back({"seeds", 100'000});
  auto first = std::async(std::launch::async, [&] { sweep(endless, stopped); });
  REQUIRE(begun.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
  CHECK_NOTHROW(sweep(small_sweep(path("beside")), on_cpu()));
  other_ended.set_value();
  CHECK_THROWS_AS(first.get(), Interrupted);

  auto again =
      std::async(std::launch::async, [&] { return sweep(small_sweep(path("again")), on_cpu()); });
  const SweepResult next = sweep(small_sweep(path("next")), on_cpu());
  CHECK(again.get().summary.at(0, "method") == next.summary.at(0, "method"));
  for (const std::string folder : {"beside", "again", "next"})
    CHECK(read(folder + "/results.csv") == read("alone/results.csv"));
  CHECK(report({{path("next")}}).findings == report({{path("alone")}}).findings);
}

TEST_CASE_FIXTURE(test::ScratchFolder, "every long verb heeds a stop") {
  const Context stopped = on_cpu();
  stopped.stop.request_stop();
  const World world = World::from_map("5x5-open");
  CHECK_THROWS_AS(train({world, "dqn"}, stopped), Interrupted);
  CHECK_THROWS_AS(attack({world, Actions{std::vector(25, 1)}, "maxent"}, stopped), Interrupted);
  CHECK_THROWS_AS(check({world, Actions{std::vector(25, 1)}}, stopped), Interrupted);
  CHECK_THROWS_AS(preview_release({world, 1, 1}, stopped), Interrupted);
  CHECK_THROWS_AS(audit({{world}, "vi"}, stopped), Interrupted);
  CHECK_THROWS_AS(release({world, 1, 1, path("released")}, stopped), Interrupted);
  CHECK_FALSE(exists(path("released/policy.csv")));
  CHECK_THROWS_AS(demo({path("demo")}, stopped), Interrupted);
}

TEST_CASE("a trainer of one's own must deliver once for each job") {
  const auto audit_with = [](int surplus) {
    const Trainer trainer{
        "mine", [=](const std::vector<TrainerJob>& jobs, const DeliverPolicy& deliver) {
          for (int i = 0; i < std::ssize(jobs) + surplus; ++i)
            deliver(Actions{train({jobs[i % jobs.size()].world, "vi"}, on_cpu()).policy});
        }};
    return audit_trainer({{World::from_map("5x5-open")}, trainer, 1.0, 50}, on_cpu());
  };
  CHECK(audit_with(0).exceeds_claim);
  CHECK_THROWS_WITH_AS(audit_with(1), Contains("more policies than its 100 jobs"), InputError);
  CHECK_THROWS_WITH_AS(audit_with(-1), Contains("fewer policies than its 100 jobs"), InputError);
}

TEST_CASE("info and the settings come as tables") {
  CHECK(info().maps.rows.size() == 24);
  CHECK_THROWS_AS(list_settings().at(0, "nothing"), std::out_of_range);
}

TEST_SUITE_END();
