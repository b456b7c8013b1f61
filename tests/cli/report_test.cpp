#include <fmt/format.h>

#include "host/report/styles.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "a report's sentences and figures come from the results") {
  answer(
      "tacit sweep reward --out r --set maps=5x5-ring --set seeds=3 --set methods=vi-reward-noise "
      "--set 'epsilons=[1,inf]' --set attacks=lp --set 'grid.attack.l1_weight=[0.1, 900]'");
  double sum = 0;
  for (const CsvRow& row : rows("r")) {
    if (row.at("epsilon") == "inf" && row.at("degenerate") == "false")
      sum += std::stod(row.at("correlation"));
  }
  CHECK(read("r/report.html").find(fmt::format("guess scored {:.3f}", sum / 3)) !=
        std::string::npos);
  CHECK(read("r/figures/reward-correlation-against-attack.l1_weight.svg")
            .find("12 runs, 0 failed; 12 attacks, 0 failed, 6 found no reward.") !=
        std::string::npos);

  write("paper.csv", "size,method,epsilon,l2\n5x5,theirs,1,1.3\n5x5,theirs,inf,1.2\n");
  answer(
      "tacit report r --out paper.html --x epsilon --y starc --by attack.l1_weight --compare "
      "paper.csv --average iqm");
  CHECK(read("paper-figures/reward-distances-lp.svg").find("theirs, published") !=
        std::string::npos);
  CHECK(read("paper-figures/reward-starc-against-epsilon.svg").find("attack.l1_weight = 900") !=
        std::string::npos);
  CHECK(read("paper.html").find("is the interquartile mean of") != std::string::npos);
  refuses("tacit report r --x epsilon --y strac", "did you mean 'starc'?");
  refuses("tacit report r --x epsilon --y method", "holds words");
  refuses("tacit report r --out r/results.csv", "is not a report");
  refuses("tacit report nowhere", "it has no manifest.json");
}

TEST_CASE_FIXTURE(Terminal, "a report leads with its answer, and its terminal fits 100 columns") {
  const Finished reward =
      run("tacit sweep reward-demo --out both/reward --set maps=5x5-ring --set seeds=2 --set "
          "dqn.updates=50 --set ppo.rounds=5 --set 'epsilons=[1,inf]' --set 'grid.dqn.clip=[1,2]'");
  const Finished identity =
      run("tacit sweep identity-demo --out both/identity --set dqn.updates=200 --set car.steps=50 "
          "--set evaluation.games=8");
  for (const std::string& text : {reward.out, reward.err, identity.out}) {
    for (const std::string_view line : split(text, '\n')) CHECK(count_letters(line) <= 100);
  }
  CHECK(says(answer("tacit report both")["findings"], "of a possible"));
  for (const CsvRow& row : rows("both/identity"))
    CHECK((row.at("detection_steps") == "inf") == (std::stod(row.at("detected_share")) < 0.5));

  const std::string page = read("both/report.html");
  std::size_t at = 0;
  for (const char* part : {"<nav>", "of its games", "<figure id=\"1-identity-paths\"", "grid world",
                           "<figure id=\"2-reward-lake\"", "<dt>Nat</dt>", "<table>",
                           "href=\"#2-reward-leak\"", "<figure id=\"2-reward-leak\""}) {
    at = page.find(part, at);
    REQUIRE_MESSAGE(at != std::string::npos, std::string(part));
  }
  // The answers come before the terms, so they use none but ε, which they explain.
  const std::size_t first = page.find("<h1");
  const std::string answers = page.substr(first, page.find("id=\"reading\"") - first);
  for (const char* term : {"λ", " nats", "penalty", "correlation", "ormalised", "olic", "AUC"})
    CHECK_MESSAGE(!says(answers, term), std::string(term));
  CHECK(answers.find("ε of 1 (a smaller one means more noise)") == answers.find("ε"));
  for (std::size_t link = 0; (link = page.find("href=\"#", link + 1)) != std::string::npos;) {
    const std::string anchor = page.substr(link + 7, page.find('"', link + 7) - link - 6);
    CHECK_MESSAGE(page.find("id=\"" + anchor) != std::string::npos, anchor);
  }
  CHECK(page.find("As in Figure") == std::string::npos);
  for (const std::string figure : {"overview", "leak", "return", "correlation-against-dqn.clip"}) {
    const std::string svg = read("both/figures/2-reward-" + figure + ".svg");
    const std::size_t label = svg.find(">ppo-dp-adam");
    REQUIRE(label != std::string::npos);
    CHECK(svg.substr(svg.rfind("stroke=\"", label) + 8, 7) == style_of("ppo-dp-adam").colour);
  }
}

TEST_CASE_FIXTURE(Terminal, "a report tests the policies of a world that has rows it never uses") {
  // Only the unused row of c ends in b, so the folder's copy has one terminal state fewer.
  write("w.csv",
        "state,action,next_state,probability,reward,terminal\n"
        "a,x,b,1,1,0\na,y,a,1,0,0\nb,x,c,1,5,1\nb,y,a,1,-1,0\nc,x,b,1,0,1\nc,y,b,1,0,1\n");
  const Json swept =
      answer("tacit sweep reward --out r --set mdps=w.csv --set methods=vi --set seeds=1");
  CHECK(says(swept["findings"][0], "no leak was shown"));
}

TEST_SUITE_END();
