// A report's numbers, on folders whose results are set by hand.
#include <algorithm>
#include <regex>

#include <fmt/format.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct EditedResults : Terminal {
  // `edit` gets each run's coordinates and its first row.
  void set_rows(const std::function<void(const Json&, Json&)>& edit) const {
    const std::string journal = read("r/runs.jsonl");
    std::string edited;
    for (const std::string_view line : split(trim(journal), '\n')) {
      Json record = Json::parse(line);
      edit(record["run"], record["rows"][0]);
      edited += record.dump() + "\n";
    }
    write("r/runs.jsonl", edited);
  }

  void sweep_cartpole(const std::string& more) const {
    answer(
        "tacit sweep control --out r --set envs=cartpole --set methods=actor-critic-dp --set "
        "epsilons=1 --set 'grid.actor_critic.users=[32]' --set evaluation.episodes=2 " +
        more);
  }

  // Each row of its tables, with a bar before every cell.
  std::string table_text() const {
    const std::string cells = replaced(replaced(read("r/report.html"), "</td>\n", ""), "<td>", "|");
    return replaced(replaced(cells, "<small>", ""), "</small>", "");
  }
};

std::ptrdiff_t count_in(const std::string& text, const std::string& part) {
  return std::ssize(text) - std::ssize(replaced(text, part, part.substr(1)));
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(EditedResults, "the median of two seeds lies between them") {
  const std::string sweep =
      "tacit sweep identity-demo --out r --set agents=b --set penalties=exact --set lambdas=0 "
      "--set "
      "dqn.updates=20 --set car.steps=30 --set evaluation.games=2";
  answer(sweep);
  set_rows([](const Json& run, Json& row) { row["detection_steps"] = run["seed"] == 0 ? 26 : 1; });
  CHECK(answer(sweep)["summary"][1]["detection_steps"] == 13.5);
  CHECK(says(table_text(), "|13.5|2</tr>"));
}

TEST_CASE_FIXTURE(EditedResults,
                  "a headline is of one setting, and --best reports on other seeds") {
  sweep_cartpole("--set seeds=4 --set 'grid.actor_critic.rate=[0.1,0.2,0.3]'");
  // The rate 0.1 wins on the first two seeds, and 0.2 on all four. The rate 0.3 loses a run.
  const std::map<double, std::vector<double>> returns = {
      {0.1, {400, 400, 30, 46}}, {0.2, {371, 371, 371, 371}}, {0.3, {NAN, 500, 500, 500}}};
  set_rows([&](const Json& run, Json& row) {
    row["return"] = json_number(returns.at(run["actor_critic.rate"]).at(run["seed"]));
    if (row["return"].is_null()) row["status"] = "diverged";
  });
  const Json plain = answer("tacit report r")["findings"];
  CHECK(says(plain[0], "actor-critic-dp earned 371;"));
  CHECK(says(plain, "at its best actor_critic.rate, chosen on these same seeds"));
  CHECK(plain.back() == "In all: 12 runs, 1 failed.");
  CHECK(says(table_text(), "|0.2|4</tr>"));

  const Json tuned = answer("tacit report r --best actor_critic.rate --latex t.tex");
  CHECK(says(tuned["findings"][0], "actor-critic-dp earned 38;"));
  CHECK(says(tuned["findings"], "Tuning on real users' data would spend ε"));
  CHECK(says(
      read("t.tex"),
      R"(cartpole & actor-critic-dp & $1$ & user & $32$ & $0.1$ & $2$ & $38$ {\footnotesize $[1, 140]$} \\)"));
  CHECK(says(read("t.tex"), R"(actor\_critic.rate & Runs)"));
  CHECK(says(read("t.tex"), R"(would spend $\varepsilon$)"));
  REQUIRE(tuned["tables"][0].size() == 1);
  CHECK(to_double(tuned["tables"][0][0]["return_high"]) == doctest::Approx(38 + 8 * 12.7062));
  const Json untuned = answer("tacit report r --latex t.tex")["tables"][0];
  CHECK((untuned.size() == 3 && untuned[2]["failed"] == 1));

  refuses("tacit report r --best actor_critic.rat", "did you mean 'actor_critic.rate'?");
  refuses("tacit report r --latex r/results.csv", "is not a table of tacit's");
  refuses("tacit report r --latex p --out p", "the page is written to this file");
}

TEST_CASE_FIXTURE(EditedResults, "an interval stays possible, and under five seeds are drawn") {
  const std::vector<double> returns = {9, 12, 140, 275, 10};
  const auto edit = [&](const Json& run, Json& row) { row["return"] = returns.at(run["seed"]); };
  sweep_cartpole("--set seeds=4");
  set_rows(edit);
  answer("tacit report r");
  CHECK(says(table_text(), "|109 (runs: 9 to 275)|"));
  CHECK(count_in(read("r/figures/control-epsilon.svg"), "<circle") == 4);
  sweep_cartpole("--set seeds=5");
  set_rows(edit);
  answer("tacit report r");
  CHECK(says(table_text(), "|89.2 (1 to 236)|"));
  CHECK(count_in(read("r/figures/control-epsilon.svg"), "<circle") == 0);
}

TEST_CASE_FIXTURE(EditedResults, "unlike worlds keep their names, and their returns stay apart") {
  const std::string head = "state,action,next_state,probability,reward\n";
  write("50%_a&b.csv", head + "a,x,end,1,1000\na,y,end,1,0\n");
  write("[small].csv", head + "a,x,end,1,-1\na,y,end,1,-3\n");
  const Json swept = answer(
      "tacit sweep reward --out r --set \"mdps=['50%_a&b.csv','[small].csv']\" --set seeds=2 --set "
      "'methods=[vi-dp-bellman,vi-reward-noise]' --set 'epsilons=[0.1,1]' --set 'attacks=[]'");
  for (const Json& row : swept["summary"])
    CHECK(row["optimal_return"] == (row["map"] == "[small]" ? -1 : 1000));
  // vi-dp-bellman has the higher raw mean, and the higher normalised one over both values of ε.
  set_rows([](const Json& run, Json& row) {
    const bool is_large = run["map"] != "[small]";
    const double share = run["method"] == "vi-dp-bellman" ? (is_large ? 0.9 : 0.1)
                         : run["epsilon"] == 1            ? 0.6
                                                          : 0;
    row.update(
        {{"normalized_return", share}, {"return", is_large ? 500 + 500 * share : share - 2}});
  });
  const Json findings = answer("tacit report r --x epsilon --y return --latex t.tex")["findings"];
  CHECK(says(findings, "vi-reward-noise had the highest normalised return at ε = 1"));
  CHECK(says(findings, "kept 60% of what the best play gains"));
  CHECK(says(table_text(), "||1|the reward|0.500 (runs: 0.100 to 0.900)|4"));
  CHECK(says(table_text(), "||1|the reward|0.600|4"));
  for (const std::string figure : {"return", "return-against-epsilon"}) {
    const std::string svg = read("r/figures/reward-" + figure + ".svg");
    CHECK((says(svg, ">[small]<") && says(svg, ">50%_a&#38;b<") && !says(svg, "2 states")));
  }
  CHECK((says(read("t.tex"), "\n50\\%\\_a\\&b & ") && says(read("t.tex"), "\n{}[small] & ")));
}

TEST_CASE_FIXTURE(EditedResults, "no value of a setting that changes the problem is the best") {
  const Json findings = answer(
      "tacit sweep reward --out r --set maps=5x5-ring --set methods=vi --set seeds=2 --set "
      "attacks=lp --set 'grid.lake.wind=[0.5,0]' --set 'grid.attack.l1_weight=[900,0.1]'")
      ["findings"];
  CHECK(says(findings, "These results are for lake.wind = 0.5 and attack.l1_weight = 0.1."));
  const std::vector<CsvRow> all = rows("r");
  const auto shown = std::ranges::find_if(all, [](const CsvRow& row) {
    return row.at("lake.wind") == "0.5" && row.at("attack.l1_weight") == "0.1";
  });
  const double leak = std::stod(shown->at("correlation"));
  CHECK(says(findings[0], fmt::format("guess scored {:.3f}", leak).c_str()));
  refuses("tacit report r --best lake.wind", "changes the problem and not the learner");
}

TEST_CASE_FIXTURE(EditedResults, "the car that is drawn drives as the one that was scored") {
  answer(
      "tacit sweep identity-demo --out r --set agents=b --set penalties=exact --set seeds=1 --set "
      "'lambdas=[0,1000]' --set dqn.updates=300 --set car.steps=40 --set evaluation.games=8");
  const std::string svg = read("r/figures/identity-paths.svg");
  const std::regex line(R"re(points="([^"]{200,})")re");
  std::vector<std::string> paths;
  for (std::sregex_iterator found(svg.begin(), svg.end(), line), end; found != end; ++found)
    paths.push_back((*found)[1]);
  // Agent a and b, and again with a λ at which b leaks nothing.
  REQUIRE(paths.size() == 4);
  CHECK(std::stod(rows("r").back().at("kl_exact")) < 1e-3);
  CHECK((paths[0] != paths[1] && paths[0] == paths[2] && paths[2] == paths[3]));
  CHECK(says(run("rm -r r/weights; tacit report r").err, "the car's paths are not drawn"));
}

TEST_SUITE_END();
