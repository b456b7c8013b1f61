#include "tests/cli/program.h"
#include "tests/support/backends.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "train takes the world's flags, and states what epsilon protects") {
  write("line.txt", "SFG\n");
  const Json exact = answer(
      "tacit train --map line.txt --method vi --wind 0 --discount 0.5 --rewards S=0,f=0,G=1");
  CHECK(exact["return"] == 0.5);
  CHECK(exact["test_return"] == 0.5);
  CHECK(exact["normalized_return"] == 1);
  CHECK(exact["privacy_unit"] == "none");
  const std::string noisy = "tacit train --map line.txt --method dqn-dp-shoe --epsilon 1 --seed 0";
  const Json trained = answer(noisy);
  CHECK(trained["privacy_unit"] == "transition");
  CHECK(trained["sigma"] ==
        answer("tacit account --sample-rate 0.0256 --steps 500 --delta 1e-5 --epsilon 1")["sigma"]);
  CHECK(answer(noisy + " --delta 1e-8")["sigma"] > trained["sigma"]);
  CHECK(run(noisy).out.find("Unit transition: ") != std::string::npos);
  CHECK(run(noisy).err.starts_with("backend: cpu"));
}

TEST_CASE_FIXTURE(Terminal, "a training that diverges fails, and writes no policy") {
  const Finished finished =
      run("tacit train --map 5x5-ring --method dqn --set dqn.rate=1e30 --out p.csv --json");
  CHECK(finished.status == 1);
  CHECK(Json::parse(finished.out)["status"] == "diverged");
  CHECK_FALSE(exists(path("p.csv")));
}

TEST_CASE_FIXTURE(Terminal,
                  "attack gives a leak beside its chance level, and no score when degenerate") {
  answer("tacit train --map 5x5-bend --method vi --out p.csv");
  const Json leak = answer("tacit attack --map 5x5-bend --policy p.csv");
  CHECK(leak["reward"].size() == 25);
  CHECK(to_double(leak["correlation"]) > to_double(leak["chance_correlation"]) + 0.3);
  CHECK(leak["p_value"] <= 0.05);
  const Json none = answer("tacit attack --map 5x5-bend --policy p.csv --attack lp --l1-weight 50");
  CHECK(none["degenerate"] == true);
  for (const char* key : {"l1", "l2", "linf", "sign_changes", "correlation", "starc", "p_value"}) {
    CHECK(none.at(key).is_null());
  }
}

TEST_CASE_FIXTURE(Terminal, "bad flags exit with 2 and name the cause") {
  const std::string train = "tacit train --map 5x5-ring --method dqn-dp-adam ";
  refuses(train + "--epsilon 0", "--epsilon 0: epsilon takes a number above 0");
  refuses(train + "--epsilon nan", "not NaN");
  refuses(train, "give --epsilon");
  refuses("TACIT_SIMD=sse " + train + "--epsilon 1", "TACIT_SIMD: 'sse' is not portable");
  refuses(train + "--epsilon 1 --wind 2", "--wind 2: lake.wind takes");
  refuses(train + "--epsilon 1 --rewards X=1", "'X' is no tile");
  refuses(train + "--epsilon 1 --set seeds=3", "has no effect here");
  refuses(train + "--epsilon 1 --out no/p.csv", "its folder does not exist");
  write("results.csv", "map,size\n");
  refuses(train + "--epsilon 1 --out results.csv", "this file exists and is not a policy");
  refuses("tacit train --map 5x5-ring --method dqn --epsilon 1", "dqn adds no noise");
  refuses("tacit train --map 5x5 --method vi", "this names 12 maps");
  refuses("tacit attack --map 5x5-ring --policy none.csv", "none.csv: cannot be read");
  refuses("tacit account --sample-rate 2 --steps 1 --sigma 1", "--sample-rate 2");
  refuses("tacit account --sample-rate 1 --steps 1 --epsilon nan", "--epsilon nan");
  refuses("tacit account --sample-rate 1 --steps 1", "either --sigma or --epsilon");
  refuses("tacit trian", "trian");
  refuses("tacit-bench --learner pdqn", "did you mean");
}

TEST_CASE_FIXTURE(Terminal, "info lists settings that are themselves valid studies") {
  const Json info = answer("tacit info");
  CHECK(info["maps"].size() == 24);
  CHECK(info["kernels"][0]["shared_bytes"] > 60'000);
  // Every default must fit a block of an RTX 4090 or 5090.
  for (const Json& kernel : info["kernels"]) {
    INFO(to_text(kernel["name"]));
    CHECK(kernel["shared_bytes"] <= 100'032);
  }
  CHECK(info["backends"][1]["available"] == false);
  const std::string text = run("tacit info --settings").out;
  const std::size_t reward = text.find("study = \"reward\"");
  const std::size_t control = text.find("study = \"control\"");
  const std::size_t in_env = text.rfind("study = \"identity\"");
  write("control.toml", text.substr(control, in_env - control));
  CHECK(answer("tacit sweep control.toml --dry-run")["runs"] == 3 * 8 * (3 + 3));
  const std::size_t offline = text.find("study = \"offline\"");
  write("in-env.toml", text.substr(in_env, offline - in_env));
  CHECK(answer("tacit sweep in-env.toml --dry-run")["runs"] == 4 * (1 + 6));
  write("listed.toml", text.substr(reward, control - reward));
  const std::string small = " --set methods=vi --set maps=5x5-ring --set seeds=1 --out same";
  answer("tacit sweep listed.toml" + small);
  write("bare.toml", "study = 'reward'");
  CHECK(answer("tacit sweep bare.toml" + small)["resumed_runs"] == 1);
}

TEST_CASE_FIXTURE(Terminal,
                  "the benchmark reports every learner, and says that it skipped the GPU") {
  const Json report = answer(
      "tacit-bench --repeats 1 --runs 1 --instances 1000 --set dqn.updates=20 --set ppo.rounds=2");
  const Json& results = report["backends"][0]["results"];
  REQUIRE(results.size() >= 9);
  CHECK(to_double(results[0]["mflop_per_update"]) == doctest::Approx(1.99).epsilon(0.002));
  for (const Json& row : results) {
    CHECK(to_double(row["share_of_peak"]) * to_double(report["backends"][0]["peak_gflops"]) ==
          doctest::Approx(to_double(row["gflops"])));
    CHECK(row["gflops"] > 0);
  }
  CHECK((report["attacks"].size() == 5 && report["attacks"][2]["ms_per_attack"] > 0));
  const Json swept = answer(
      "tacit-bench --repeats 1 --learner dqn --set dqn.updates=2 --map 5x5-ring --sweep widths");
  CHECK(swept["backends"][0]["results"][4]["mflop_per_update"] >
        swept["backends"][0]["results"][0]["mflop_per_update"]);
  for (const std::string line :
       {"train --map 5x5-ring --method dqn-dp-adam --epsilon 1",
        "train --env cartpole --method actor-critic-dp --epsilon 1",
        "audit --method ppo-dp-sgd --epsilon 1", "audit --method actor-critic-dp --epsilon 1",
        "release --logs never.csv --user id --epsilon 1 --out never", "sweep reward --out never",
        "sweep control --out never", "demo --out never"})
    refuses("tacit " + line + " --precision bf16", "is a private learner");
  refuses("tacit-bench --precision tf32", "--precision tf32: ");
  CHECK(report["backends"][1].contains("skipped"));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Terminal,
                  "info gives the occupancy on sm_90" * doctest::test_suite("with-sm-90")) {
  const Json info = answer("tacit info");
  if (to_text(info["compilers"]).find("sm_90") == std::string::npos)
    return skip("this build is not for sm_90");
  CHECK(info["kernels"][0]["blocks_per_sm"] == 3);
  for (const Json& kernel : info["kernels"]) {
    if (kernel["name"] == "control-actor-critic") CHECK(kernel["blocks_per_sm"] == 6);
  }
}
