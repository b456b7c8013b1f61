#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal,
                  "a release has secret noise, and nothing but its policy and certificate") {
  const std::string release = "tacit release --map 10x10-rooms --epsilon 1 --sensitivity 1 --out ";
  const Finished first = run(release + "one");
  CHECK(first.err.find("Releases add up") != std::string::npos);
  CHECK(run(release + "two --rewards A=3e8,O=-5").err == first.err);
  answer(release + "three");
  CHECK(run("ls -A one").out == "certificate.json\npolicy.csv\n");
  CHECK(read("one/policy.csv") != read("three/policy.csv"));
  CHECK(terms_of("one") == terms_of("two"));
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
  refuses(release + "four --delta 0.99", "--delta 0.99: δ is the chance");
  refuses(release + "four --set delta=0.5", "0.01 at most");
  for (const std::string rewards : {"A=1", "A=1e9"}) {
    refuses("tacit release --map 5x5-ring --epsilon 1 --sensitivity 1e-12 --out four --rewards " +
                rewards,
            "reading a reward may round it by 2.2e-07");
  }
  CHECK_FALSE(exists(path("four")));
}

TEST_CASE_FIXTURE(Terminal, "nothing of a release follows the order of the file's rows") {
  // No start is given, one name has two spellings, and episodes only ever end in dock.
  std::vector<std::string> lines = {"7,wait,7,1,-9,false",       "7.0,go,mill,1,2,false",
                                    "mill,wait,mill,1,-7,false", "mill,go,dock,0.5,8,true",
                                    "mill,go,sea,0.5,6,false",   "dock,wait,7,1,50,false",
                                    "dock,go,mill,1,-50,false"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    std::shuffle(lines.begin(), lines.end(), random);
    write("w.csv", fmt::format("state,action,next_state,probability,reward,terminal\n{}\n",
                               fmt::join(lines, "\n")));
    answer("rm -rf r; tacit release --mdp w.csv --epsilon 10 --sensitivity 1e-3 --out r");
    CHECK(read("r/policy.csv") == "state,action\n7,go\ndock,wait\nmill,go\nsea,go\n");
  }
}

TEST_CASE_FIXTURE(Terminal, "a preview says what a release would be worth, and writes nothing") {
  const std::string preview = "tacit release --map 5x5-ring --preview --sensitivity 1 --epsilon ";
  const Json useless = answer(preview + "0.05");
  CHECK((useless["normalized_return"] < 0 && says(useless["summary"], "would be useless")));
  CHECK(says(useless["summary"], "does not cover this reward's range"));
  const Json good = answer(preview + "1000");
  CHECK((good["normalized_return"] > 0.99 && good["return_low"] <= good["return_high"]));
  CHECK(run("ls").out.empty());
  refuses(preview + "1 --out r", "excludes");
  refuses("tacit release --map 5x5-ring --sensitivity 1 --epsilon 1", "--out is required");
}

TEST_SUITE_END();
