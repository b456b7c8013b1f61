// Rewards with named parts, and attacks on an agent that was only watched.
#include <random>

#include <fmt/format.h>

#include "host/base/text_file.h"
#include "host/data/policy_file.h"
#include "tests/cli/program.h"
#include "tests/support/logs.h"

using namespace tacit;
using namespace tacit::test;

namespace {

std::string tariff(const std::string& peak = "0.45") {
  return " --discount 0.95 --mdp" + case_file("battery-by-tariff.csv") +
         " --weights night=0.1,day=0.2,wear=0.02,peak=" + peak;
}

// Each weight counts times the root mean square of its part.
double cosine_with_tariff(const Json& weights) {
  const MdpFile battery = parse_mdp(read_text("cases/battery-by-tariff.csv"), "", "");
  const std::array<std::pair<const char*, double>, 4> truth = {
      {{"night", 0.1}, {"day", 0.2}, {"peak", 0.45}, {"wear", 0.02}}};
  double product = 0;
  double squares = 0;
  double true_squares = 0;
  for (std::size_t part = 0; part < truth.size(); ++part) {
    const auto& [name, weight] = truth.at(part);
    const double found = to_double(weights.at(name));
    for (const double paid :
         battery.mdp.with_outcome_rewards(battery.parts[part]).expected_rewards()) {
      product += paid * paid * weight * found;
      squares += paid * paid * found * found;
      true_squares += paid * paid * weight * weight;
    }
  }
  return product / std::sqrt(squares * true_squares);
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "named parts add up to the reward, and their weights are recovered") {
  const Json best = answer("tacit train --method vi --out p.csv --q-values q.csv" + tariff());
  CHECK(to_double(best["return"]) == doctest::Approx(-3.67123).epsilon(1e-6));
  const Json found = answer("tacit attack --shuffles 5 --policy p.csv" + tariff());
  CHECK(cosine_with_tariff(found["weights"]) >= 0.85);
  CHECK(to_double(found["cosine"]) == doctest::Approx(cosine_with_tariff(found["weights"])));
  CHECK(found["chance_cosine"] < 0.7);
  const Json checked = answer("tacit check --policy p.csv --out page.html" + tariff());
  CHECK((checked["verdict"] == "leaks" && checked["weights"] == found["weights"]));
  CHECK(says(read("page.html"), ">peak<"));
  const Json exact = answer("tacit attack --shuffles 5 --q-values q.csv" + tariff());
  CHECK((to_double(exact["weights"]["peak"]) == doctest::Approx(0.45) &&
         exact["weights_have_scale"] == true));

  const std::string check = "tacit check --policy p.csv" + tariff() + " --ranges ";
  CHECK(answer(check + "peak=0:1,wear=0:0.3,day=0:1")["verdict"] == "leaks");
  CHECK(answer(check + "peak=0.449:0.451")["verdict"] == "no-evidence");
  refuses(check + "peak=0.5:1", "the true weight, 0.45, lies outside it");
  refuses(check + "peek=0:1", "did you mean 'peak'?");
  const std::string train = "tacit train --method vi --mdp" + case_file("battery-by-tariff.csv");
  refuses(train + " --weights night=1", "part 'day' has no weight");
  refuses("tacit train --method vi" + tariff() + ",noon=1", "unknown part 'noon'");
  refuses("tacit train --method vi" + tariff("dear"), "'dear' is not a number");
  // Only a simulator's parameters may be true or false.
  refuses(train + " --set weights.peak=true", "weights.peak takes a number");
  refuses("tacit sweep identity-demo --dry-run --set rewards.a.speed=true",
          "rewards.a.speed takes a number");
  refuses("tacit train --method vi --map 5x5-ring --weights peak=1", "has no named parts");
}

TEST_CASE_FIXTURE(Terminal, "a public part gives the weights their scale") {
  // In state k the agent may sell at the public price k, or keep the thing at its secret worth.
  std::string world = "s,a,s_next,p,r,Reward: Worth\n";
  for (int price = 0; price < 20; ++price)
    world += fmt::format("{0},sell,{1},1,{0},0\n{0},keep,{1},1,0,1\n", price, (price + 1) % 20);
  write("w.csv", world);
  answer("tacit train --method vi --mdp w.csv --weights worth=12.4 --out p.csv");
  const Json found =
      answer("tacit attack --shuffles 3 --mdp w.csv --weights worth=12.4 --policy p.csv");
  CHECK((found["weights_have_scale"] == true && found["weights"]["Worth"] > 12 &&
         found["weights"]["Worth"] < 13));
}

TEST_CASE_FIXTURE(Terminal,
                  "a sweep takes weights, also in its grid, and its folder stands alone") {
  write("w.csv", "s,a,s_next,p,reward:x\nu,b,v,1,1\nv,c,u,1,2\nu,a,u,1,1.2\n");
  const std::string sweep =
      "tacit sweep reward --out s --set methods=vi --set seeds=1 --set discount=0.5 --set "
      "mdps=w.csv --set 'maps=[]'";
  answer(sweep + " --set 'grid.weights.x=[1,-1]'");
  const auto found = rows("s");
  CHECK(std::stod(found.front().at("return")) == doctest::Approx(8.0 / 3));
  CHECK(std::stod(found.back().at("return")) == doctest::Approx(-2.4));
  const std::string train = "tacit train --method vi --weights x=1 --mdp ";
  CHECK(answer(train + "s/mdps/w.csv") == answer(train + "w.csv"));
  write("w.csv", replaced(read("w.csv"), "1.2", "1.3"));
  refuses(sweep + " --set 'grid.weights.x=[1,-1]'", "is missing or different here");
  answer("rm w.csv; tacit report s");
}

TEST_CASE_FIXTURE(Terminal, "--protect hides the named weights, and no others") {
  const std::string release = "tacit release --epsilon 1 --protect peak=0.05";
  const Json preview = answer(release + " --preview" + tariff());
  CHECK(preview["return"] >= -4.1);
  CHECK(preview["return_low"] < preview["optimal_return"]);
  const Json certificate = answer(release + ",Day=0.1 --out one" + tariff());
  CHECK(to_double(certificate["sigma"]) == doctest::Approx(3.7306).epsilon(1e-4));
  CHECK(certificate["protect"] == Json({{"peak", 0.05}, {"day", 0.1}}));
  answer(release + ",day=0.1 --out two" + tariff("1e9"));
  CHECK(terms_of("one") == terms_of("two"));
  refuses(release + " --sensitivity 1 --out r" + tariff(), "excludes");
  refuses(release + ",day=0 --out r" + tariff(), "an amount is above 0");
  refuses(release + " --out r --map 5x5-ring", "has no named parts");

  // The choice shows on which side of 0 the noisy weight fell. It lies one deviation above.
  write("w.csv", "s,a,s_next,p,reward:x\nu,yes,end,1,1\nu,no,end,1,0\n");
  const Finished many =
      run("for i in $(seq 300); do tacit release --mdp w.csv --weights x=7.4612 --protect x=2 "
          "--epsilon 1 --out r$i >/dev/null; done; cat r*/policy.csv | grep -c u,yes");
  CHECK(std::abs(std::stod(many.out) / 300 - 0.8413) < 0.11);
}

TEST_CASE_FIXTURE(Terminal, "the manual's commands for the machine run as they are written") {
  std::string script = "set -e; cp " + std::filesystem::absolute("../examples/worlds").string() +
                       "/machine*.csv .\n";
  const std::string manual = read_text("../docs/own-world.md");
  for (const std::string_view line : split(manual, '\n')) {
    const bool needs_own_files = line.find("--policies") != std::string_view::npos;
    if (line.starts_with("WORLD=") ||
        (line.starts_with("tacit ") && line.find("$WORLD") != std::string_view::npos &&
         !needs_own_files))
      (script += line) += '\n';
  }
  const Finished finished = run(script);
  CHECK_MESSAGE(finished.status == 0, finished.err);
  CHECK(says(finished.out, "The reward leaks"));
  CHECK(exists(path("hidden.csv")));
}

TEST_CASE_FIXTURE(Terminal, "watching the agent is enough") {
  const MdpFile battery = parse_mdp(read_text("cases/battery.csv"), "", "");
  const Mdp mdp = battery.mdp.with_discount(0.95);
  std::mt19937 random(1);
  std::string seen = "episode_id,observations,actions\n";
  for (const LoggedStep& step :
       play_users(mdp, sure_probabilities(mdp, value_iteration(mdp).policy), 50, 48, random))
    seen += step.user + ',' + step.state + ',' + step.action + '\n';
  write("seen.csv", seen);
  const Json found = answer("tacit attack --shuffles 5 --trajectories seen.csv" + tariff());
  CHECK(cosine_with_tariff(found["weights"]) >= 0.9);
  CHECK(says(found["assumption"], "2400 steps"));
  const Json checked = answer("tacit check --trajectories seen.csv" + tariff());
  CHECK((checked["verdict"] == "leaks" && checked["missing_states"] > 0));
  write("bad.csv", "episode,state,action\n0,0,1\n0,60,1\n");
  refuses("tacit attack --trajectories bad.csv" + tariff(), "bad.csv:3: state '60' is not one of");
}

TEST_SUITE_END();
