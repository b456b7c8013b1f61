// tacit hide.
#include <fmt/format.h>

#include "tests/cli/program.h"
#include "tests/support/reference_files.h"

using namespace tacit;
using namespace tacit::test;

namespace {

double binomial_chance(int count, int hits, double chance) {
  return std::exp(std::lgamma(count + 1) - std::lgamma(hits + 1) - std::lgamma(count - hits + 1)) *
         std::pow(chance, hits) * std::pow(1 - chance, count - hits);
}

// Of the best test at 5%, between coins that fall heads with these two chances.
double coin_test_power(int tosses, double usual, double own) {
  double power = 0;
  double left = 0.05;
  for (int heads = tosses; left > 0; --heads) {
    const double by_chance = binomial_chance(tosses, heads, usual);
    power += std::min(left / by_chance, 1.0) * binomial_chance(tosses, heads, own);
    left -= by_chance;
  }
  return power;
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal,
                  "hide reaches the frontier of a convex program, by lambda and by budget") {
  for (const std::string& line : reference_lines("hiding.jsonl")) {
    const Json world = Json::parse(line);
    write("w.csv", world["mdp"]);
    write("usual.csv", world["reference"]);
    const std::string flags =
        fmt::format(" --mdp w.csv --discount {}", to_double(world["discount"]));
    const std::string hide = "tacit hide --steps 1 --reference usual.csv" + flags;
    for (const Json& point : world["frontier"]) {
      const double lambda = point["lambda"];
      const auto merit = [&](const Json& found) {
        return to_double(found["return"]) - lambda * to_double(found["kl"]);
      };
      const Json found = answer(fmt::format("{} --lambda {} --out p.csv", hide, lambda));
      CHECK(std::abs(merit(found) - merit(point)) < 1e-3);
      CHECK(to_double(answer("tacit check --decoys 1 --policy p.csv" + flags)["return"]) ==
            doctest::Approx(to_double(found["return"])));
      const Json within = answer(fmt::format("{} --budget {}", hide, to_double(point["kl"])));
      CHECK(within["kl"] <= point["kl"]);
      CHECK(std::abs(to_double(within["return"]) - to_double(point["return"])) < 1e-3);
      CHECK(to_double(within["lambda"]) == doctest::Approx(lambda).epsilon(0.01));
    }
    CHECK(answer(hide + " --budget 0")["kl"] <= 1e-9);
    const Json whole = answer(hide + " --out frontier.html");
    const Json& points = whole["frontier"];
    CHECK(to_double(points[0]["return"]) == doctest::Approx(to_double(whole["optimal_return"])));
    for (std::size_t i = 1; i < points.size(); ++i) {
      CHECK(to_double(points[i]["kl"]) <= to_double(points[i - 1]["kl"]) + 1e-6);
      CHECK(to_double(points[i]["return"]) <= to_double(points[i - 1]["return"]) + 1e-6);
    }
    CHECK((points.back()["gain_kept"] < 0.2 && says(read("frontier.html"), "<svg")));
  }
}

TEST_CASE_FIXTURE(Terminal,
                  "with one toss an episode, the policy and its detection have closed forms") {
  write("w.csv", "s,a,s_next,p,r\nu,heads,h,1,1\nu,tails,t,1,0\nu,edge,e,1,9\n");
  write("usual.csv", "state,heads,tails,edge\nu,0.3,0.7,0\n");
  const std::string hide = "tacit hide --mdp w.csv --discount 1 --reference usual.csv ";
  const Json found = answer(hide + "--lambda 2 --steps 100,1,10");
  const double heads = 0.3 * std::exp(0.5) / (0.3 * std::exp(0.5) + 0.7);
  CHECK(to_double(found["return"]) == doctest::Approx(heads));
  CHECK(to_double(found["kl"]) ==
        doctest::Approx(heads * std::log(heads / 0.3) + (1 - heads) * std::log((1 - heads) / 0.7)));
  CHECK((found["optimal_return"] == 9 &&
         to_double(found["reference_return"]) == doctest::Approx(0.3)));
  REQUIRE(found["detection"].size() == 3);
  for (const Json& rates : found["detection"]) {
    CHECK(std::abs(to_double(rates["detected"]) - coin_test_power(rates["steps"], 0.3, heads)) <
          0.025);
    CHECK(std::abs(to_double(rates["false_alarms"]) - 0.05) < 0.01);
  }
  const Json open = answer(hide + "--lambda 0");
  CHECK((open["kl"] == "inf" && open["detection"][0]["detected"] == 1));
  CHECK(to_double(answer(hide + "--budget 100")["return"]) == doctest::Approx(1));

  refuses(hide + "--lambda -1", "--lambda -1: it must be 0");
  refuses(hide + "--lambda 1 --budget 1", "excludes");
  refuses(hide + "--steps 0", "each from 1 to 10,000");
  refuses(hide + "--out p.csv", "a policy needs --lambda or --budget");
  refuses(hide + "--lambda 1 --out w.csv", "is not a policy");
  write("usual.csv", "state,action\nu,tails\n");
  refuses(hide + "--lambda 1 --out usual.csv", "this is the reference");
  CHECK(says(run(hide).err, "every better policy can make a move"));
}

TEST_CASE_FIXTURE(Terminal, "what the eavesdropper cannot see is free at any lambda") {
  // Half of each visible action goes the same way as the reference's.
  write("w.csv", "s,a,s_next,p,r\nu,usual,x,0.5,0\nu,usual,y,0.5,0\nu,left,x,1,1\nu,right,y,1,3\n");
  write("usual.csv", "state,action\nu,usual\n");
  const Json found = answer("tacit hide --mdp w.csv --reference usual.csv --budget 0");
  CHECK(to_double(found["return"]) == doctest::Approx(2).epsilon(1e-3));
  CHECK(std::abs(to_double(found["detection"][2]["detected"]) - 0.05) < 0.01);
}

TEST_SUITE_END();
