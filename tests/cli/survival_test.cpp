// Sweeps that are killed, run out of disk or are cut into shards.
#include "host/base/text_file.h"
#include "kernels/launch/backend.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct SmallStudies : Terminal {
  SmallStudies() {
    write("=two.csv",
          "state,action,next_state,probability,reward\na,x,b,1,1\na,y,a,1,0\nb,x,a,1,-1\nb,y,c,1,"
          "2\n");
    write("reward.toml", R"(study = "reward"
maps = ["5x5-ring"]
mdps = ["=two.csv"]
methods = ["dqn-dp-adam"]
epsilons = [1]
attacks = ["maxent"]
seeds = 2
attack.shuffles = 2
dqn = {updates = 5, ring = 200, hidden = [4]}
)");
    write("identity.toml", R"(study = "identity"
agents = ["b"]
penalties = ["exact"]
lambdas = [1]
seeds = 2
car.steps = 10
evaluation.games = 4
results.trajectories = 3
dqn = {updates = 5, batch = 8, hidden = [4]}
)");
  }

  bool same_bytes(const std::string& first, const std::string& second) const {
    const Finished difference = run("diff -r -x manifest.json " + first + " " + second);
    CHECK(difference.out.empty());
    return difference.status == 0;
  }

  // Spoils each call that changes a file in turn, after `before`, until a sweep gets through.
  void survive(const std::string& study, const std::string& fault, const std::string& before,
               int stride) const {
    const std::string sweep = "tacit sweep " + study + ".toml --backend cpu --threads 1 --out ";
    answer(sweep + "whole");
    int faults = 0;
    for (int call = 1;; call += stride, ++faults) {
      CAPTURE(call);
      std::string command = "rm -rf cut; " + before + "; TACIT_FAULT=";
      command += fault;
      command += " TACIT_FAULT_AT=" + std::to_string(call) + " LD_PRELOAD=" TACIT_FAULT_SHIM " " +
                 sweep + "cut";
      const Finished spoilt = run(command);
      if (spoilt.status == 0) break;
      REQUIRE(spoilt.status == (fault == "kill" ? 137 : 1));
      if (fault != "kill") CHECK(spoilt.err.find("No space left on device") != std::string::npos);
      const std::string journal = read("cut/runs.jsonl");
      CHECK(answer(sweep + "cut")["resumed_runs"] ==
            std::count(journal.begin(), journal.end(), '\n'));
      REQUIRE(same_bytes("whole", "cut"));
    }
    CHECK(faults * stride > 30);
  }
};

}  // namespace

TEST_SUITE_BEGIN("survival");

TEST_CASE_FIXTURE(SmallStudies, "a sweep that is killed at any point resumes to the same bytes") {
  SUBCASE("reward") { survive("reward", "kill", "true", 1); }
  SUBCASE("identity") { survive("identity", "kill", "true", 2); }
  SUBCASE("while it grows") {
    answer("tacit sweep reward.toml --backend cpu --set 'seeds=[1]' --out first");
    survive("reward", "kill", "cp -r first cut", 1);
  }
}

TEST_CASE_FIXTURE(SmallStudies, "a sweep whose disk fills at any point resumes to the same bytes") {
  SUBCASE("and stays full") { survive("reward", "full", "true", 1); }
  SUBCASE("for one write, rename or sync") { survive("reward", "once", "true", 1); }
}

TEST_CASE_FIXTURE(SmallStudies, "shards merge to the bytes of one sweep, and can then be resumed") {
  for (const std::string study : {"reward", "identity"}) {
    std::string sweep = "tacit sweep " + study + ".toml";
    if (study == "identity")
      sweep += " --set frontier=true --set 'planner.lambdas=[0]' --set planner.sweeps=3";
    run("rm -rf whole shard-* merged");
    answer(sweep + " --out whole");
    for (const char* shard : {"0/3 --out shard-0", "1/3 --out shard-1", "2/3 --out shard-2"}) {
      CHECK(answer(sweep + " --shard " + shard)["runs"] <= 2);
    }
    CHECK(answer("tacit merge shard-2 shard-0 shard-1 --out merged")["runs"] == 4);
    CHECK(same_bytes("whole", "merged"));
    CHECK(answer(sweep + " --out merged")["resumed_runs"] == 4);
  }
  CHECK(read("merged/frontier.csv").find("b,0,unconverged,,") != std::string::npos);
}

TEST_CASE_FIXTURE(SmallStudies,
                  "merge names each shard that is missing, repeated or of another sweep") {
  const std::string sweep = "tacit sweep reward.toml --shard ";
  answer(sweep + "0/4 --out a");
  answer(sweep + "2/4 --out c");
  answer(sweep + "1/4 --out b --set dqn.updates=6");
  refuses("cp -r a again; tacit merge a c again --out m",
          "shard 0/4 is repeated, in a and again; missing: shard 1/4, 3/4");
  refuses("tacit merge a b --out m", "dqn.updates is 5 there, and 6 here");
  refuses(
      R"(sed -i 's/"complete": true/"complete": false/' c/manifest.json; tacit merge a c --out m)",
      "shard 2/4 in c is unfinished");
  CHECK_FALSE(exists(path("m")));
  refuses(sweep + "1/4 --out a", "the shard is 0/4 there, and 1/4 here");
  refuses(sweep + "4/4 --out x", "write I/N");
}

TEST_CASE_FIXTURE(SmallStudies, "resuming and merging follow the numerics, and not the build") {
  const std::string sweep = "tacit sweep reward.toml --out ";
  const auto relabel = [&](const std::string& folder, const char* key) {
    Json manifest = Json::parse(read(folder + "/manifest.json"));
    manifest.at(key) = "other";
    write(folder + "/manifest.json", manifest.dump());
  };
  answer(sweep + "r --set seeds=1");
  relabel("r", "build");
  CHECK(answer(sweep + "r")["resumed_runs"] == 2);
  CHECK_FALSE(Json::parse(read("r/manifest.json")).contains("builds"));
  relabel("r", "numerics");
  refuses(sweep + "r --set seeds=3", "--mix-builds keeps every run");

  answer(sweep + "a --shard 0/2");
  answer(sweep + "b --shard 1/2");
  relabel("b", "build");
  answer("tacit merge a b --out same");
  relabel("b", "numerics");
  refuses("tacit merge a b --out mixed", "--mix-builds keeps every run");
  CHECK(answer("tacit merge a b --out mixed --mix-builds")["runs"] == 4);
  CHECK(read("mixed/results.csv") == read("same/results.csv"));
  CHECK(Json::parse(read("mixed/manifest.json"))["builds"].size() == 2);
  CHECK(run("grep -c '\"build\":\"other\"' mixed/runs.jsonl").out == "2\n");
}

TEST_CASE_FIXTURE(Terminal,
                  "an unfinished folder of format 1 goes on with --mix-builds, and says so") {
  const std::string stored = std::filesystem::absolute("stored/format-1/reward");
  const std::string old_runs =
      run("cp -r " + stored +
          " old; cp old/mdps/two.csv .; rm old/results.csv; head -7 old/runs.jsonl")
          .out;
  write("old/runs.jsonl", old_runs);
  Json manifest = Json::parse(read("old/manifest.json"));
  const Json old_build = manifest["build"];
  manifest["complete"] = false;
  manifest["device"] = make_cpu_backend()->device();
  write("old/manifest.json", manifest.dump());
  write("old.toml", R"(study = "reward"
maps = ["5x5-ring"]
mdps = ["two.csv"]
methods = ["vi-reward-noise", "dqn-dp-adam", "ppo-dp-shoe"]
epsilons = [1]
attacks = ["lp-soft", "maxent"]
seeds = 2
dqn = {updates = 200, hidden = [4]}
ppo = {rounds = 20, hidden = [4]}
)");
  refuses("tacit sweep old.toml --out old", "--mix-builds keeps every run");
  CHECK(read("old/runs.jsonl") == old_runs);
  CHECK(answer("tacit sweep old.toml --out old --mix-builds")["resumed_runs"] == 7);
  CHECK(read("old/runs.jsonl").starts_with(old_runs));
  CHECK(run("grep -c '\"build\":' old/runs.jsonl").out == "5\n");
  CHECK(Json::parse(read("old/manifest.json"))["builds"][0]["build"] == old_build);
  CHECK(read("old/report.html").find(to_text(old_build)) != std::string::npos);
  CHECK(answer("tacit sweep old.toml --out old")["resumed_runs"] == 12);
}

TEST_CASE_FIXTURE(SmallStudies, "a dry run writes nothing, and is near the real size") {
  const std::string sweep =
      "tacit sweep reward.toml --set seeds=1100 --set 'dqn.hidden=[32]' --out many";
  const Json planned = answer(sweep + " --dry-run");
  CHECK_FALSE(exists(path("many")));
  CHECK(planned["runs"] == answer(sweep)["runs"]);
  double bytes = 0;
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path("many"))) {
    bytes += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
    ++files;
  }
  CHECK(to_double(planned["disk_bytes"]) == doctest::Approx(bytes).epsilon(0.25));
  CHECK(files < 25);
  CHECK(read("many/results.csv").find("\n'=two,") != std::string::npos);
}

TEST_CASE_FIXTURE(Terminal, "the folders that format 1 wrote still open") {
  const std::string stored = std::filesystem::absolute("stored/format-1");
  const Json report =
      answer("tacit report " + stored + "/reward " + stored + "/identity --out r.html");
  CHECK(report["findings"] == Json::parse(read_text(stored + "/findings.json")));
  const Json in_envs =
      answer("tacit report " + stored + "/control " + stored + "/identity-in-env --out e.html");
  CHECK(in_envs["findings"] == Json::parse(read_text(stored + "/findings-in-envs.json")));
  answer("tacit merge " + stored + "/reward-shards/* --out merged");
  CHECK(read("merged/runs.jsonl") == read_text(stored + "/reward/runs.jsonl"));
  CHECK(run("cmp merged/weights/00000.safetensors " + stored + "/reward/weights/00000.safetensors")
            .status == 0);
  refuses(
      "sed -i 's/\"format_version\": 1/\"format_version\": 99/' merged/manifest.json; tacit report "
      "merged",
      "its format version is 99");
}

TEST_SUITE_END();
