// Worlds with continuous actions, tables and a view, and hiding behind a recording.
#include <random>

#include <fmt/format.h>

#include "tests/cli/program.h"
#include "tests/support/puck.h"

using namespace tacit;
using namespace tacit::test;

namespace {

constexpr const char* kRinkStudy = R"(study = "identity"
env = "puck.h"
"env.goals" = "goals.csv"
hold_out.goals = 3
reference = "views.csv"
seeds = 1
lambdas = [0, 10]
ppo = {steps = 200000, hidden = [16], discriminator_hidden = [16]}
eavesdropper = {games = 150, steps = 3}
)";

struct Rink : Terminal {
  Rink() {
    write("puck.h", kPuck);
    write("goals.csv", puck_goals(120));
    write("rink.toml", kRinkStudy);
    write("views.csv", recording(300, 6));
  }

  // A strikes harder than the goals ask.
  static std::string recording(int episodes, int rows, double mean = 24) {
    std::mt19937 random(1);
    std::normal_distribution force(mean, 1.5);
    std::string text = "episode,step,force\n";
    for (int row = 0; row < episodes * rows; ++row)
      text += fmt::format("{},{},{:.3f}\n", row / rows, row % rows, force(random));
    return text;
  }

  static std::string training(const std::string& flags, const std::string& file = "goals.csv") {
    return "tacit train --env puck.h --method ppo --set ppo.steps=2048 --set env.goals=" + file +
           " " + flags;
  }
};

double cell_of(const CsvRow& row, const std::string& column) { return std::stod(row.at(column)); }

}  // namespace

TEST_SUITE_BEGIN("worlds");

TEST_CASE_FIXTURE(Rink, "a world's action of several numbers is learnt, within its bounds") {
  for (const std::string method :
       {"ppo --set ppo.steps=100000", "actor-critic-dp --epsilon 8 --seed 1"}) {
    const Json trained =
        answer("tacit train --env puck.h --set env.goals=goals.csv --method " + method);
    CHECK(to_double(trained["random_return"]) < -6);
    CHECK(to_double(trained["return"]) > -2);
    CHECK(trained["measure.outside"] == 0);
  }
  CHECK(says(
      answer(
          "tacit train --env puck.h --set env.goals=goals.csv --method actor-critic-dp --epsilon 8")
          ["note"],
      "does not protect the rows of a table"));
  refuses("tacit train --env puck.h --set env.goals=goals.csv --method dqn", "use ppo");
  refuses("tacit train --env pendulum --method dqn", "use ppo");
}

TEST_CASE_FIXTURE(Rink, "a policy trains on no held-out row, and is judged on no other") {
  CHECK(std::abs(to_double(answer(training(""))["measure.aim"])) < 0.1);
  const Json held = answer(training("--set hold_out.goals=3 --set ppo.steps=100000"));
  CHECK(to_double(held["measure.aim"]) == doctest::Approx(0.5));
  // It has only ever aimed at -0.5, and so misses by about 1 at each of six steps.
  CHECK(to_double(held["return"]) < -3);
  refuses(training("--set hold_out.goals=61"), "less than two blocks of 61");
  refuses(training("--set hold_out.column=3"), "unknown table");
  refuses(training("--set env.column=2"), "a row or column outside a table");
}

TEST_CASE_FIXTURE(Rink, "a table is read as people save it, and a doubtful one is refused") {
  const auto return_with = [&](const std::string& text) {
    write("other.csv", text);
    return answer(training("", "other.csv"))["return"];
  };
  const Json clean = return_with("aim,force\n0.5,12\n-0.25,20\n");
  CHECK(return_with("\xEF\xBB\xBFZiel;Kraft\r\n0,5;12\r\n-0,25;20\r\n\r\n") == clean);
  CHECK(return_with(",day,z,a\n0,2024-01-01,0.5,12\n1,2024-01-02,-0.25,20\n") == clean);
  CHECK(return_with("0,1,2\n0.5,12,0\n-0.25,20,0\n") == clean);
  CHECK(return_with("00:00,01:00,02:00\n0.5,12,0\n\n-0.25,20,0\n") == clean);
  CHECK(return_with("0,1,2\n0.5,12,0\n0,1,2\n") == return_with("a,b\n0.5,12\n0,1\n"));
  CHECK(return_with("aim,force\n0.5,12\n-0.25,21\n") != clean);
  const auto refuses_table = [&](const std::string& text, const std::string& message) {
    write("bad.csv", text);
    refuses(training("", "bad.csv"), message);
  };
  refuses_table("0.5,12\n-0.25,20\n", "a first line that names the columns");
  refuses_table("aim,force\nn/a,12\n1,20\n", "bad.csv:2: column 'aim' needs a finite number");
  refuses_table("aim,gap,force\n0,,12\n1,,20\n", "column 'gap' needs a finite number");
  refuses_table("aim,force\n0,12\n,\n1,20\n", "bad.csv:3: this row is empty");
  refuses_table("aim\n0\n\"\"\n1\n", "bad.csv:3: this row is empty");
  refuses_table("aim,force\n1,1e60\n", "too large");
  refuses(training("", "none.csv"), "is no file");
  refuses(training("", "3"), "takes the name of a CSV file");
  refuses("tacit train --env puck.h --method ppo", "set env.goals");
}

TEST_CASE_FIXTURE(Rink, "PPO hides behind a recording, and the folder records the files") {
  answer("tacit sweep rink.toml --out out");
  const std::vector<CsvRow> found = rows("out");
  REQUIRE(found.size() == 3);
  CHECK(found[0].at("return").empty());
  CHECK(cell_of(found[0], "auc_low") < 0.5);
  CHECK(cell_of(found[1], "auc") > 0.99);
  CHECK(cell_of(found[2], "auc") < 0.8);
  CHECK(cell_of(found[2], "stretch_auc") < 0.8);
  CHECK(cell_of(found[2], "return") < cell_of(found[1], "return") - 1);

  const Json tables = Json::parse(read("out/manifest.json"))["study"]["axes"]["env"][0]["tables"];
  CHECK(tables["goals.csv"]["rows"] == 120);
  CHECK(tables["views.csv"]["rows"] == 1800);
  for (const auto& [file, text] :
       {std::pair("goals.csv", puck_goals(121)), {"views.csv", recording(301, 6)}}) {
    const std::string before = read(file);
    write(file, text);
    refuses("tacit sweep rink.toml --out out", "different here");
    write(file, before);
  }
  const std::string report = read("out/report.html");
  REQUIRE(run("rm goals.csv views.csv out/report.html && tacit report out").status == 0);
  CHECK(read("out/report.html") == report);
}

TEST_CASE_FIXTURE(Rink, "an agent that no action can hide is reported as not hidden") {
  write("views.csv", recording(60, 6, 94));
  const Finished swept =
      run("tacit sweep rink.toml --out out --set ppo.steps=4096 --set hold_out.goals=0");
  CHECK(swept.out.find("No rows of a table were held out") != std::string::npos);
  CHECK(replaced(swept.out, "\n  ", " ").find("so it is not hidden") != std::string::npos);
}

TEST_CASE_FIXTURE(Rink, "a recording that does not fit the world is refused") {
  const auto refuses_recording = [&](const std::string& text, const std::string& message) {
    write("views.csv", text);
    refuses("tacit sweep rink.toml --dry-run", message);
  };
  const auto refuses_setting = [&](const std::string& setting, const std::string& message) {
    refuses("tacit sweep rink.toml --dry-run --set " + setting, message);
  };
  refuses_setting("learner=dqn", "ppo");
  refuses_setting("dqn.rate=0.1", "is for learner = \"dqn\"");
  refuses_setting("rewards.a.extra_force=1", "agent a is a recording");
  refuses_setting("penalties=exact", "the exact penalty is for dqn");
  refuses_setting("hold_out.goals=30", "needs 6 held-out blocks");
  refuses_recording(recording(5, 6), "half of a recording is held out");
  std::string two_meters = "meter_id,episode,step,force\n";
  for (int row = 0; row < 600; ++row)
    two_meters += fmt::format("m{},{},{},{}.5\n", row / 300, row / 6, row % 6, row % 7);
  refuses_recording(two_meters, "as many people");
  refuses_recording(recording(9, 8), "has 6 steps at most");
  refuses_recording("episode,x,y\n0,1.5,2\n0,3.5,4\n",
                    "sees 1 numbers of puck, and this recording has 2");
}

// The eavesdropper's view is the same whatever an agent does, and the observations are not.
TEST_CASE_FIXTURE(Terminal, "DQN's discriminator and the judge see only a world's view") {
  write("veil.h", R"(#include <tacit/environment.h>
struct Veil {
  static constexpr int kObservations = 1, kActions = 2, kMaxSteps = 5, kViewed = 2;
  struct State { float last, noise; };
  int wanted = 0;
  float shown = 0;
  TACIT_FN State reset(tacit::Random& random) const { return {0.5F, random.normal()}; }
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    state = {1.0F * action, random.normal()};
    return {.reward = action == wanted ? 1.0F : 0.0F};
  }
  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.last; }
  TACIT_FN void view(const State& state, float* out) const { out[0] = state.noise; out[1] = shown * state.last; }
};
TACIT_ENVIRONMENT(Veil, wanted, shown))");
  write("veil.toml", R"(study = "identity"
env = "veil.h"
rewards.b.wanted = 1
lambdas = [10]
seeds = 1
dqn = {updates = 4000, hidden = [8]}
discriminator = {hidden = [8], rate = 0.003}
eavesdropper.games = 100
grid."env.shown" = [0, 1])");
  answer("tacit sweep veil.toml --out out");
  const std::vector<CsvRow> found = rows("out");
  CHECK(cell_of(found.at(1), "return") == 5);
  CHECK(cell_of(found[1], "auc_low") < 0.5);
  CHECK(cell_of(found.at(3), "return") < 1);
}

TEST_SUITE_END();
