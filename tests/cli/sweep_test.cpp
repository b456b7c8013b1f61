#include <regex>
#include <set>

#include <fmt/format.h>
#include <sys/resource.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct SweepTerminal : Terminal {
  SweepTerminal() {
    write("studies/lakes/tiny.txt", "SFO\nFAG\n");
    write("studies/reward.toml", R"(study = "reward"
maps = ["5x5-ring", "lakes/"]
methods = ["dqn", "dqn-dp-sgd", "dqn-dp-adam"]
epsilons = [1, inf]
attacks = ["lp", "lp-soft"]
seeds = 2
attack.shuffles = 3
dqn.updates = 100
[grid]
"dqn.clip" = [0.5, 1]
)");
    write("studies/identity.toml", R"(study = "identity"
lambdas = [0, 1]
seeds = 2
dqn.updates = 100
evaluation.games = 10
)");
  }

  Json sweep(const std::string& study, const std::string& flags) const {
    return answer("tacit sweep studies/" + study + ".toml " + flags);
  }
};

bool has_row(const std::vector<CsvRow>& rows, const CsvRow& row) {
  return std::count(rows.begin(), rows.end(), row) == 1;
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(SweepTerminal, "results have the same bytes at any thread count") {
  for (const std::string study : {"reward", "identity"}) {
    sweep(study, "--threads 1 --out one-" + study);
    sweep(study, "--threads 3 --out three-" + study);
    CHECK(run(fmt::format("diff -r -x manifest.json one-{0} three-{0}", study)).status == 0);
  }
  CHECK(Json::parse(read("one-reward/manifest.json"))["complete"] == true);
  // The clip does not repeat dqn, which has none.
  CHECK(rows("one-reward").size() == 2 * (1 + 2 * 4) * 2 * 2);
  CHECK(read("one-reward/results.csv")
            .starts_with(
                "map,size,method,epsilon,privacy_unit,sigma,seed,status,return,test_return,"
                "normalized_return,optimal_actions,attack,degenerate,l1,l2,linf,sign_changes,"
                "correlation,starc,chance_correlation,chance_l1,chance_l2,chance_linf,"
                "chance_sign_changes,chance_starc,optimal_return,random_return,dqn.clip\n5x5-ring,"
                "5x5,dqn,inf,none,0,0,ok,"));
  CHECK(read("one-identity/results.csv")
            .starts_with("agent,penalty,lambda,seed,status,speed,crashes,kl_exact,kl_histogram,"
                         "kl_bound,detection_steps,"));
  std::set<std::string> speeds;
  for (const CsvRow& row : rows("one-identity")) speeds.insert(row.at("speed"));
  CHECK(speeds.size() == 10);
}

TEST_CASE_FIXTURE(SweepTerminal, "a sweep's seconds end after its report") {
  const Json seconds = sweep("reward", "--out timed")["seconds"];
  CHECK(Json::parse(read("timed/manifest.json"))["timings"].at(0)["seconds"] == seconds);
  CHECK(last_write_time(path("timed/report.html")) <= last_write_time(path("timed/manifest.json")));
}

TEST_CASE_FIXTURE(SweepTerminal, "a run is the same alone, in a sweep and under tacit train") {
  sweep("reward", "--out all");
  sweep("reward",
        "--out alone --set maps=5x5-ring --set methods=dqn-dp-adam --set epsilons=1 "
        "--set 'seeds=[1]' --set 'grid.dqn.clip=[1]'");
  const CsvRow alone = rows("alone").at(1);
  CHECK(has_row(rows("all"), alone));

  const std::string train =
      "tacit train --map 5x5-ring --method dqn-dp-adam --epsilon 1 --set dqn.updates=100";
  const Json trained = answer(train + " --seed 1 --out policy.csv");
  CHECK(trained["policy"] == Json::parse(read("alone/runs.jsonl"))["policy"]);
  CHECK(to_text(trained["return"]) == alone.at("return"));
  CHECK(trained["policy"] != answer(train + " --seed 2")["policy"]);
  const Json attacked = answer("tacit attack --map 5x5-ring --policy policy.csv --shuffles 3");
  CHECK(to_text(attacked["correlation"]) == alone.at("correlation"));
  CHECK(to_text(attacked["chance_correlation"]) == alone.at("chance_correlation"));

  sweep("identity", "--out agents");
  sweep("identity", "--out agent --set agents=b-prime --set lambdas=1 --set 'seeds=[1]'");
  REQUIRE(rows("agent").size() == 2);
  for (const CsvRow& row : rows("agent")) CHECK(has_row(rows("agents"), row));
  CHECK(sweep("identity", "--out a --set agents=a")["runs"] == 2);
}

TEST_CASE_FIXTURE(SweepTerminal, "a sweep resumes, and grows, to the bytes of an unbroken one") {
  for (const std::string study : {"reward", "identity"}) {
    const Json whole = sweep(study, "--out whole-" + study);
    const Json first = sweep(study, "--set seeds=1 --out " + study);
    // As after a kill: the last record is cut short.
    const std::string journal = read(study + "/runs.jsonl");
    write(study + "/runs.jsonl", journal.substr(0, journal.size() - 9));
    CHECK(sweep(study, "--out " + study)["resumed_runs"] == first["runs"].get<int>() - 1);
    CHECK(sweep(study, "--out " + study)["resumed_runs"] == whole["runs"]);
    CHECK(read(study + "/results.csv") == read("whole-" + study + "/results.csv"));
  }
}

TEST_CASE_FIXTURE(SweepTerminal, "nothing overwrites other results or other files") {
  sweep("reward", "--out taken");
  const std::string before = read("taken/results.csv") + read("taken/manifest.json");
  const std::string again = "tacit sweep studies/reward.toml --out taken";
  refuses(again + " --set dqn.updates=101", "dqn.updates is 100 there, and 101 here");
  refuses(again + " --set seeds=1", "seeds has 1 there, and not here");
  refuses(again + " --set dqn.clip=1", "dqn.clip is a grid axis there");
  refuses(again + " --set 'grid.lake.wind=[0.001]'",
          "lake.wind is 0.001 there, and a grid axis here");
  refuses("tacit sweep studies/identity.toml --out taken", "the study is reward there");
  write("studies/lakes/tiny.txt", "SOF\nFAG\n");
  refuses(again, "its map tiny is missing or different");
  CHECK(read("taken/results.csv") + read("taken/manifest.json") == before);
  refuses("tacit sweep studies/reward.toml --out studies", "is not empty");
}

TEST_CASE_FIXTURE(SweepTerminal, "bad input stops a sweep before it makes its folder") {
  write("studies/lakes/ragged.txt", "SFF\nFG\n");
  refuses("tacit sweep studies/reward.toml --out never", "ragged.txt:2: ragged map");
  refuses("tacit sweep identity --out never --set 'lambdas=[nan]'", "not NaN");
  refuses("tacit sweep identty --out never", "did you mean 'identity'?");
  refuses("tacit sweep identity --out never --backend cuda", "--backend cuda: ");
  CHECK_FALSE(exists(path("never")));
}

TEST_CASE_FIXTURE(SweepTerminal, "a run that diverges gets a row that says so, and no score") {
  CHECK(sweep("reward",
              "--out r --set methods=dqn-dp-sgd --set 'grid.dqn.rate=[1, 1e30]'")["failed_runs"] ==
        16);
  for (const CsvRow& row : rows("r")) {
    const bool wild = row.at("dqn.rate") == "1e+30";
    CHECK(row.at("status") == (wild ? "diverged" : "ok"));
    CHECK((row.at("return") + row.at("degenerate")).empty() == wild);
  }
  CHECK(sweep("identity", "--out a --set dqn.rate=1e30")["failed_runs"] == 10);
  CHECK(rows("a")[0].at("status") + rows("a")[0].at("speed") == "diverged");
  CHECK(rows("a")[1].at("status") == "reference-diverged");
  CHECK(sweep("identity", "--out b --set discriminator.rate=1e30")["failed_runs"] == 8);
}

TEST_CASE_FIXTURE(SweepTerminal,
                  "Ctrl-C ends a sweep with 130, and a second sweep is kept out till then") {
  const Finished finished = run(R"(
    long="sweep identity --out long --set seeds=1000 --set dqn.updates=1000 --set evaluation.games=1"
    long="$long --set frontier=false"
    tacit $long & pid=$!
    for i in $(seq 600); do [ -s long/runs.jsonl ] && break; sleep 0.1; done
    tacit $long; echo $?
    sleep 2; kill -INT $pid; wait $pid)");
  CHECK(finished.status == 130);
  CHECK(finished.out == "2\n");
  CHECK(finished.err.find("another sweep is writing") != std::string::npos);
  CHECK(std::regex_search(finished.err, std::regex("runs(  .* left)?\ntacit: interrupted")));
  CHECK(read("long/runs.jsonl").ends_with("}\n"));
  CHECK_FALSE(exists(path("long/results.csv")));
}

TEST_CASE_FIXTURE(SweepTerminal, "memory follows threads and not runs") {
  CHECK(
      answer("tacit sweep reward --out many --threads 2 --set maps=10x10-rooms --set 'attacks=[]' "
             "--set methods=dqn-dp-adam --set epsilons=1 --set seeds=10000 --set dqn.updates=1 "
             "--set dqn.ring=200 --set evaluation.steps=1 --set results.weights=false")["runs"] ==
      10'000);
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  CHECK(children.ru_maxrss < 100 * 1024);  // KiB. One run's memory, kept, would make it 1.2 GB.
}

TEST_SUITE_END();
