// Slips, faults and damage must lose nothing and mix nothing.
#include <fstream>

#include <fmt/format.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct Folders : Terminal {
  const std::string release = "tacit release --map 5x5-ring --epsilon 1 --sensitivity 1 --out ";
  const std::string sweep = "tacit sweep study.toml --backend cpu --threads 1 --out ";

  Folders() {
    write("study.toml", R"(study = "reward"
maps = ["5x5-ring"]
methods = ["dqn"]
attacks = ["preference"]
seeds = 3
attack.shuffles = 2
dqn = {updates = 5, ring = 200, hidden = [4]}
)");
  }

  static std::string spoiling(const char* fault, int call) {
    return fmt::format("TACIT_FAULT={} TACIT_FAULT_AT={} LD_PRELOAD={} ", fault, call,
                       TACIT_FAULT_SHIM);
  }
  bool same_results(const std::string& first, const std::string& second) const {
    return run("diff -r -x manifest.json -x set-aside " + first + " " + second).status == 0;
  }
};

}  // namespace

TEST_SUITE_BEGIN("survival");

TEST_CASE_FIXTURE(Folders, "a release that fails at any point can be made again") {
  for (const char* fault : {"kill", "full", "once"}) {
    for (const std::string before : {"true", "mkdir r"}) {
      int call = 1;
      for (;; ++call) {
        INFO(std::string(fault), " at ", call, " after ", before);
        const int status =
            run("rm -rf r; " + before + "; " + spoiling(fault, call) + release + "r").status;
        if (status == 0) break;
        REQUIRE_FALSE(exists(path("r/policy.csv")));
        if (before == "true") REQUIRE_FALSE(exists(path("r")));
        if (status == 1) REQUIRE(run("ls -A r r.partial | grep -c 'csv\\|json'").out == "0\n");
        answer(release + "r");
        REQUIRE(run("ls -A r r.partial").out == "r:\ncertificate.json\npolicy.csv\n");
        answer("tacit attack --map 5x5-ring --shuffles 1 --policy r/policy.csv");
      }
      CHECK(call > 6);
    }
  }
}

TEST_CASE_FIXTURE(Folders, "of several releases at once, one is made") {
  for (const std::string before : {"true", "mkdir r"}) {
    const std::string all =
        "; for i in 1 2 3 4 5 6; do (" + release + "r >/dev/null && echo made) & done; wait";
    CHECK(run(fmt::format("rm -rf r; {}{}", before, all)).out == "made\n");
    answer("tacit attack --map 5x5-ring --shuffles 1 --policy r/policy.csv");
  }
}

TEST_CASE_FIXTURE(Folders, "a certificate covers one policy") {
  answer(release + "r");
  // gzip ends with the same checksum, lowest byte first.
  CHECK(run("gzip -c r/policy.csv | tail -c 8 | od -An -N4 -tx4").out ==
        " " + to_text(Json::parse(read("r/certificate.json")).at("policy_crc32")) + "\n");
  const std::string train = "tacit train --map 5x5-ring --method vi ";
  for (const char* target : {"--out r/policy.csv", "--out r/other.csv", "--q-values r/q.csv"})
    refuses(train + target, "its folder is a release");
  const std::string check = "tacit check --map 5x5-ring --policy r/policy.csv";
  answer("sed -i 's/$/\\r/' r/policy.csv; " + check);
  refuses("sed -i '$d' r/policy.csv; " + check, "is not the policy that r/certificate.json covers");
  answer("sed -i 's/policy_crc32/other/' r/certificate.json; " + check);
}

TEST_CASE_FIXTURE(Folders,
                  "a place that cannot be written is found first, and so is a size limit") {
  refuses(release + "/proc/r", "--out /proc/r: cannot be written");
  refuses("tacit train --map 5x5-ring --method vi --out /proc/p.csv", "cannot be written");
  const Finished limited = run("ulimit -f 2; " + sweep + "s");
  CHECK(limited.status == 1);
  CHECK(says(limited.err, "File too large"));
}

TEST_CASE_FIXTURE(Folders, "a sweep that was a slip locks nothing, and its runs are kept") {
  answer(sweep + "three");
  answer(sweep + "fifty --set seeds=50");
  const std::string slip = sweep + "s --set seeds=20000 --set 'maps=[5x5-ring,5x5-open]'";
  REQUIRE(run("cp -r three s; " + spoiling("kill", 40) + slip).status == 137);
  const int stored = std::stoi(run("wc -l <s/runs.jsonl").out);
  REQUIRE(stored > 3);
  refuses(sweep + "s --set 'maps=[5x5-open]'", "its map 5x5-ring is missing or different here");
  const Finished back = run(sweep + "s");
  CHECK(says(back.err, "s/set-aside"));
  CHECK(same_results("three", "s"));
  CHECK(answer(sweep + "s --set seeds=50")["resumed_runs"] == stored);
  CHECK(same_results("fifty", "s"));
  refuses(sweep + "s", "seeds has 3 there, and not here");
}

TEST_CASE_FIXTURE(Folders, "a step that cannot look for a stop does not hold one up") {
  // Nothing is ever written to the pipe, and opening it shows that tacit is reading.
  const Finished finished = run(
      "mkfifo w.csv; tacit train --mdp w.csv --method vi & exec 3>w.csv; kill -TERM $!; wait $!");
  CHECK(finished.status == 130);
  CHECK(says(finished.err, "interrupted"));
}

TEST_CASE_FIXTURE(Folders, "damage to a result folder is named") {
  answer(sweep + "whole --shard 0/1");
  const std::vector<std::string> readers = {sweep + "s --shard 0/1", "tacit merge s --out m",
                                            "tacit report s"};
  for (const std::string& reader : readers) {
    const std::string fresh = "rm -rf s m; cp -r whole s; ";
    const auto after = [&](const char* edit) {
      return fmt::format("{}sed -i '{}' s/runs.jsonl; {}", fresh, edit, reader);
    };
    refuses(after("2p"), "runs.jsonl:3: this record repeats the run of line 2");
    refuses(after(R"(2s/"rows":/"rows":[],"was":/)"),
            "runs.jsonl:2: this record is damaged (it has no rows)");
    if (reader == readers.back()) continue;
    run(fresh);
    std::fstream(path("s/weights/00000.safetensors")).seekp(-8, std::ios::end) << "1234";
    refuses(reader,
            "00000.safetensors: the weights of epsilon=inf,map=5x5-ring,method=dqn,seed=2 were "
            "altered");
  }
  answer("rm -rf s; cp -r whole s; rm s/weights/00000.safetensors; " + readers.front());
  CHECK(same_results("whole", "s"));
}

TEST_SUITE_END();
