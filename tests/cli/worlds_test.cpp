// Users' own worlds, and the studies that run in them.
#include <cmath>

#include "host/base/text_file.h"
#include "host/base/world_call.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// Rewards in the thousands and a temperature in kelvins, which a learner must scale for itself.
constexpr const char* kOven = R"(#include <cmath>
#include <tacit/environment.h>
struct Oven {
  static constexpr int kObservations = 1, kActions = 2, kMaxSteps = 20;
  static constexpr const char* kMeasures[] = {"heating"};
  struct State { float kelvin; };
  double wanted = 450;
  float fine = 1000, sensor = 1;
  int bonus = 0;
  bool doubled = false;
  TACIT_FN State reset(tacit::Random& random) const { return {random.uniform(445, 455)}; }
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random&) const {
    state.kelvin += action == 1 ? 1 : -1;
    const float reward = bonus - std::sqrt(fine) * std::sqrt(fine) * std::abs(state.kelvin - wanted);
    return {.reward = doubled ? 2 * reward : reward, .measures = {1.0F * action}};
  }
  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.kelvin / sensor; }
};
TACIT_ENVIRONMENT(Oven, wanted, fine, sensor, bonus, doubled)
)";

constexpr const char* kOvenStudy = R"(study = "control"
envs = ["oven.h", "cartpole"]
methods = ["ppo", "actor-critic-dp"]
epsilons = [1, inf]
seeds = 2
ppo = {steps = 512, envs = 4, horizon = 32, hidden = [8]}
actor_critic.hidden = [4]
[grid]
"env.wanted" = [450, 452]
"actor_critic.users" = [32, 64]
)";

struct Kitchen : Terminal {
  Kitchen() {
    write("study/oven.h", kOven);
    write("study/oven.toml", kOvenStudy);
  }

  void refuses_edit(const std::string& part, const std::string& by,
                    const std::string& beginning) const {
    REQUIRE(std::string(kOven).find(part) != std::string::npos);
    write("bad.h", replaced(kOven, part, by));
    const Finished finished = run("tacit train --env bad.h --method ppo --backend cpu");
    INFO(finished.err);
    CHECK(finished.status == 2);
    CHECK(finished.err.starts_with("tacit: " + beginning));
  }
};

std::string brief_oven(const std::string& flags) {
  return "tacit train --env study/oven.h --method ppo --set ppo.steps=2048 " + flags;
}

}  // namespace

TEST_SUITE_BEGIN("worlds");

TEST_CASE_FIXTURE(Kitchen, "DQN and PPO learn a badly scaled world with no tuning") {
  // The best policy goes straight to the wanted heat, and then stays 0.5 away on average.
  for (const std::string method : {"ppo --set ppo.steps=60000", "dqn --set dqn.steps=60000"}) {
    const Json trained = answer("tacit train --env study/oven.h --method " + method);
    CHECK(to_double(trained["return"]) > -15'000);
    CHECK(to_double(trained["random_return"]) < -60'000);
    CHECK(to_double(trained["measure.heating"]) == doctest::Approx(10).epsilon(0.05));
  }
}

TEST_CASE_FIXTURE(Kitchen,
                  "a world's file learns in shards, alike on any number of threads, and in BF16") {
  const std::string large =
      "tacit train --env study/oven.h --method ppo --backend cpu --set ppo.steps=49152 "
      "--set ppo.envs=50 --set ppo.horizon=20 --set ppo.minibatches=1 --set ppo.rate=0.005 ";
  const Json alone = answer(large + "--threads 1");
  CHECK(to_double(alone["return"]) > -15'000);
  CHECK(answer(large + "--threads 3") == alone);
  CHECK(to_double(answer(large + "--precision bf16")["return"]) > -15'000);
}

TEST_CASE("a stop that is heard inside a world's kernel is no fault of the world") {
  CHECK_THROWS_AS(WorldCall::run("oven.h", [] { throw Interrupted(); }), Interrupted);
}

TEST_CASE_FIXTURE(Kitchen, "a world's parameters are settings, each of its own type") {
  const auto random_return = [&](const std::string& settings) {
    return to_double(answer(brief_oven(settings))["random_return"]);
  };
  const double plain = random_return("");
  CHECK(random_return("--set env.doubled=true") == 2 * plain);
  CHECK(random_return("--set env.fine=0 --set env.bonus=-3") == -60);
  CHECK(random_return("--set env.wanted=500") < 5 * plain);
  refuses(brief_oven("--set env.bonus=0.5"), "env.bonus takes a whole number");
  refuses(brief_oven("--set env.doubled=1"), "env.doubled takes true or false");
  refuses(brief_oven("--set env.fine=true"), "env.fine takes a number");
  refuses(brief_oven("--set env.wantd=1"), "did you mean 'wanted'");
  refuses("tacit train --env cartpol --method ppo", "did you mean 'cartpole'");
  refuses("tacit train --env none.h --method ppo", "'none.h' is no file");
  refuses("tacit sweep study/oven.toml --dry-run --set 'grid.env.heat=[1,2]'",
          "env.heat is not in any listed world");
}

TEST_CASE_FIXTURE(Kitchen, "a world that does not compile is refused, at the user's own line") {
  refuses_edit("state.kelvin += action", "state.kelvn += action", "bad.h:13: ");
  refuses_edit("std::abs(state.kelvin - wanted)", "std::abs(state)", "bad.h:14: ");
  refuses_edit("{ return {random.uniform(445, 455)}; }", "{}", "bad.h:11: ");
  refuses_edit("Oven, wanted", "Oven, wnted", "bad.h:19: ");
  refuses_edit("#include <cmath>", "#include \"physics.h\"", "bad.h:1: a world is one file");
  refuses_edit("void observe", "void look", "bad.h: the world needs `void observe(");
  refuses_edit(", kMaxSteps = 20", "", "bad.h: the world needs `static constexpr int kMaxSteps`");
  refuses_edit("step(State& state", "step(State state", "bad.h: step must take `State& state`");
  refuses_edit("int bonus = 0;", "int bonus = 0, table[99] = {};",
               "bad.h: the world's members may take 256 bytes");
  refuses_edit("int bonus", "static inline int bonus",
               "bad.h: TACIT_ENVIRONMENT names bonus, which must");
  refuses_edit("out[0] =", "out[0] = out[1] =", "bad.h: observe() writes more numbers than");
  refuses_edit("};\nTACIT_ENV", "}\nTACIT_ENV", "bad.h:19: ");
  refuses_edit("TACIT_ENVIRONMENT(", "// (", "bad.h: the file needs one TACIT_ENVIRONMENT");
}

TEST_CASE_FIXTURE(Kitchen, "a number that is not finite is named, and its run is not scored") {
  refuses(brief_oven("--set env.fine=-1"),
          "study/oven.h: step() returned a reward that is not finite");
  refuses(brief_oven("--set env.sensor=0"),
          "study/oven.h: observe() wrote a number to out[0] that is not finite");
  const Finished swept =
      run("tacit sweep study/oven.toml --out r --set envs=study/oven.h --set methods=ppo "
          "--set env.wanted=450 --set seeds=1 --set 'grid.env.fine=[-1,1]'");
  CHECK(swept.status == 0);
  CHECK(swept.err.find("not finite") != std::string::npos);
  const auto found = rows("r");
  REQUIRE(found.size() == 2);
  CHECK(found[0].at("status") == "reward-not-finite");
  CHECK(found[0].at("return").empty());
  CHECK(found[1].at("status") == "ok");
}

TEST_CASE_FIXTURE(Terminal, "a world that crashes is named, with the likely cause") {
  const std::string fragile = read_text("cases/fragile.h");
  write("fragile.h", fragile);
  const std::string train = "tacit train --env fragile.h --method ppo --threads 1 --set env.fault=";
  refuses(train + "1", "tacit: fragile.h: the world crashed (SIGFPE)");
  refuses(train + "2", "tacit: fragile.h: the world crashed (SIGSEGV)");
  refuses(train + "3", "tacit: fragile.h: the world crashed (SIGABRT)");
  refuses(train + "5", "tacit: fragile.h: the world threw an exception: array::at");
  // Its stack overflows on every thread.
  refuses(
      "tacit sweep control --out r --threads 3 --set envs=fragile.h --set methods=ppo "
      "--set env.fault=4",
      "tacit: fragile.h: the world crashed (SIGSEGV)");

  write("reset.h", replaced(fragile, "return {0};", "std::abort();"));
  refuses("tacit train --env reset.h --method ppo", "tacit: reset.h: the world crashed");
  write("global.h", fragile + "const int kNever = (std::abort(), 0);");
  refuses("tacit train --env global.h --method ppo", "tacit: global.h: the world crashed");
}

TEST_CASE_FIXTURE(Kitchen, "another compiler of a world is another build") {
  // It keeps what it has compiled, since only its version is to differ.
  write("bin/own-c++", R"(#!/bin/sh
[ "$1" = --version ] && exec cat version
for word; do case $word in */main.cpp) kept=$(cksum <"$word" | tr -d ' ').so;; esac; done
[ -e "$kept" ] || { c++ "$@" -O0 && cp "$word" "$kept"; }
cp "$kept" "$word"
)");
  const std::string sweep =
      "chmod +x bin/own-c++; TACIT_CACHE=cache CXX=bin/own-c++ tacit sweep control --threads 1 "
      "--set methods=ppo --set ppo.steps=2048 --set seeds=1 --out r ";
  const std::string with_oven = sweep + R"(--set 'envs=["cartpole", "study/oven.h"]' )";
  write("version", "own-c++ (Own) 12.1\n");
  answer(sweep + "--set envs=cartpole");
  answer(with_oven);
  write("version", "renamed-c++ (Own) 12.1\n");
  CHECK(answer(with_oven)["resumed_runs"] == 2);

  write("version", "own-c++ (Own) 13.1\n");
  refuses(with_oven + "--set seeds=2", "with the compiler GCC (Own) 12.1 there");
  CHECK(answer(with_oven + "--set seeds=2 --mix-builds")["resumed_runs"] == 2);
  CHECK(run("grep -c 'compiler GCC (Own) 13.1' r/runs.jsonl").out == "2\n");
  CHECK(read("r/report.html").find("GCC (Own) 12.1 (2 of them)") != std::string::npos);
  // Nothing that the first compiler made is used for the second.
  CHECK(run("ls cache/worlds | grep -c so$").out == "6\n");
}

TEST_CASE_FIXTURE(Kitchen,
                  "two processes fill the cache at once, and later ones need no compiler") {
  write("bin/own-c++", "#!/bin/sh\nexec c++ \"$@\"\n");
  const std::string train = "TACIT_CACHE=cache CXX=bin/own-c++ " + brief_oven("--json ");
  const Finished both = run("chmod +x bin/own-c++; " + train + ">first & " + train +
                            ">second && wait $! && cmp first second");
  INFO(both.err);
  CHECK(both.status == 0);
  CHECK(run("ls cache/worlds | sed 's/.*[.]//' | sort").out == "so\nso\nso\ntxt\n");
  CHECK(run("rm bin/own-c++; " + train).out == read("first"));
  write("study/oven.h", replaced(kOven, "wanted = 450", "wanted = 451"));
  const Finished edited = run(train);
  CHECK(edited.status == 1);
  CHECK(edited.err.find("needs a C++20 compiler, and 'bin/own-c++' cannot be run") !=
        std::string::npos);
  CHECK(run("chmod 777 cache/worlds; " + train).err.find("others can write to") !=
        std::string::npos);
}

TEST_CASE_FIXTURE(Kitchen, "a control study runs, resumes and merges, and only a sweep compiles") {
  const std::string sweep = "tacit sweep study/oven.toml ";
  // An axis that cannot change a run does not repeat it.
  CHECK(answer(sweep + "--out whole")["runs"] == 2 * (2 + 1) * (1 + 2 * 2));
  CHECK(read("whole/envs/oven.h") == kOven);
  const CsvRow last = rows("whole").back();
  CHECK(last.at("env.wanted").empty());
  const Json alone = answer(
      "tacit train --env cartpole --method actor-critic-dp --epsilon inf --seed 1 "
      "--set actor_critic.users=64 --set actor_critic.hidden=4");
  CHECK(last.at("return") == to_text(alone["return"]));
  CHECK(last.at("steps") == to_text(alone["steps"]));
  CHECK(last.at("privacy_unit") == "none");
  CHECK(rows("whole")[4].at("privacy_unit") == "user");
  CHECK(read("whole/curves.csv")
            .starts_with(
                "env,method,epsilon,seed,env.wanted,actor_critic.users,point,steps,return\n"));
  for (const char* figure : {"epsilon", "users", "training", "return-against-env.wanted"})
    CHECK(exists(path("whole/figures/control-" + std::string(figure) + ".svg")));

  CHECK(run(sweep + "--out grown --set seeds=1").err.find("note: oven has no kScales") !=
        std::string::npos);
  CHECK(answer(sweep + "--out grown")["resumed_runs"] == 15);
  refuses(sweep + "--out grown --set env.fine=2", "env.fine is set here, and not there");
  answer(sweep + "--out shard0 --shard 0/2");
  answer(sweep + "--out shard1 --shard 1/2");
  write("study/oven.h", replaced(kOven, "445", "446"));
  refuses(sweep + "--out grown", "its world oven is missing or different here");

  const std::string no_compiler = "TACIT_CACHE=unused CXX=false ";
  answer(no_compiler + "tacit merge shard0 shard1 --out merged");
  answer(no_compiler + "tacit report merged");
  CHECK_FALSE(exists(path("unused")));
  for (const std::string file :
       {"results.csv", "curves.csv", "weights/00000.safetensors", "envs/oven.h"}) {
    CHECK(read("merged/" + file) == read("whole/" + file));
    CHECK(read("grown/" + file) == read("whole/" + file));
  }
  refuses("echo >>shard0/envs/oven.h; tacit merge shard0 shard1 --out again",
          "not the file that the runs were made with");
}

TEST_CASE_FIXTURE(Terminal, "a setting that would void a user's guarantee is refused") {
  const std::string train =
      "tacit train --env cartpole --method actor-critic-dp --epsilon 1 --seed 0 --set "
      "actor_critic.users=64 ";
  const Json trained = answer(train + "--out w.safetensors");
  CHECK(trained["privacy_unit"] == "user");
  CHECK(to_double(trained["sigma"]) == doctest::Approx(3.731).epsilon(1e-3));
  refuses(train + "--set actor_critic.scaling=measured", "would void actor-critic-dp's guarantee");
  refuses(train + "--delta 0.02", "would void the guarantee for 64 users");
  refuses(train + "--set actor_critic.noise_correlation=1", "at most 0.9999");
  refuses(train + "--set 'actor_critic.scales=[1,2]'", "cartpole has 4 observations");
  refuses("tacit train --env cartpole --method ppo --epsilon 1", "ppo adds no noise");
  refuses("tacit train --env cartpole --method actor-critic-dp", "give --epsilon");
  answer(train + "--out w.safetensors");
  refuses("echo text >notes; " + train + "--out notes", "this file exists and is not weights");
}

TEST_CASE_FIXTURE(Terminal, "a battery that pays for being told apart hides who is in, at a cost") {
  const std::string sweep =
      "tacit sweep " + absolute(std::filesystem::path("../examples/battery.toml")).string();
  answer(sweep + " --out r --set seeds=1 --set 'lambdas=[0,3]' --set results.trajectories=50");
  const auto found = rows("r");
  REQUIRE(found.size() == 5);
  const auto cell = [&](int row, const char* column) { return std::stod(found[row].at(column)); };
  CHECK(std::abs(cell(0, "auc") - 0.5) < 0.08);
  for (const int open : {1, 3}) {
    CAPTURE(found[open].at("penalty"));
    CHECK(cell(open, "auc") > 0.99);
    CHECK(cell(open, "chance_auc") == cell(0, "auc"));
    CHECK(cell(open + 1, "auc") < 0.75);
    CHECK(cell(open + 1, "return") < cell(open, "return") - 0.5);
    CHECK(cell(open + 1, "return") > cell(open, "random_return") + 0.5);
  }
  CHECK(
      answer("tacit eavesdrop r/trajectories/a-seed0.csv r/trajectories/b-exact-lambda0-seed0.csv")
          ["auc"] > 0.99);
  CHECK(answer("CXX=false TACIT_CACHE=unused tacit report r")["figures"].size() == 4);
  refuses(sweep + " --dry-run --set rewards.b.speed=1", "rewards.b.speed is not in battery");
  refuses("tacit sweep identity --dry-run --set env=cartpole", "frontier is for the paper's car");
}

TEST_CASE_FIXTURE(
    Terminal, "the identity study runs in a built-in world, whose agents may move differently") {
  write("s.toml", R"(study = "identity"
env = "cartpole"
lambdas = [0]
seeds = 1
rewards.b.force = 20
dqn.updates = 20
eavesdropper.games = 60
)");
  answer("CXX=false tacit sweep s.toml --out r");
  CHECK(std::stod(rows("r").at(1).at("auc")) > 0.9);
  refuses("tacit sweep s.toml --dry-run --set penalties=exact", "which cartpole lacks");
}

TEST_SUITE_END();
