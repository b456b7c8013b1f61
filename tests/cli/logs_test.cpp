// tacit release --logs.
#include "tests/support/logs.h"

#include <set>

#include <fmt/format.h>

#include "envs/finite/frozen_lake.h"
#include "host/base/limits.h"
#include "host/input/log_file.h"
#include "tests/cli/program.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

using Cells = std::map<std::string, double>;

Cells cells_of(CountedLog log) {
  Cells cells;
  std::move(log.histogram).each_cell([&](const TransitionKind& kind, double count) {
    cells[fmt::format("{}|{}|{}|{}|{}", kind.state, kind.action, kind.next_state, kind.reward_steps,
                      kind.terminal)] = count;
  });
  return cells;
}

std::string as_csv(const std::vector<LoggedStep>& steps) {
  std::string text = "user,state,action,reward,next_state,terminal\n";
  for (const LoggedStep& step : steps)
    text += fmt::format("{},{},{},{},{},{}\n", step.user, step.state, step.action, step.reward,
                        step.next_state, step.terminal);
  return text;
}

std::vector<LoggedStep> wandering_users(int users, int states, std::mt19937& random) {
  const Mdp mdp = random_mdp(states, 4, 1);
  return play_users(mdp, uniform_chances(mdp), users, 150, random);
}

// As Gymnasium's, where a move goes ahead or to either side alike.
Mdp slippery_lake(int width, const std::string& tiles) {
  return make_lake({"", width, tiles}, {.wind = 2.0 / 3, .tile_rewards = {0, 0, 0, 0, 0, 1}});
}

// A fall costs 100 and leads back to the start.
Mdp slippery_cliff() {
  const Mdp grid = slippery_lake(12, std::string(36, 'F') + "SOOOOOOOOOOG");
  Mdp cliff(4, 0.99, grid.start());
  for (int row = 0; row < 48 * 4; ++row) {
    std::vector<Successor> outcomes;
    for (const Successor& move : grid.outcomes(row / 4, row % 4)) {
      const bool falls = move.next > 36 && move.next < 47;
      outcomes.push_back({falls ? 36 : move.next, move.probability, falls ? -100.0 : -1.0});
    }
    cliff.add_row(outcomes);
  }
  return cliff;
}

// From the logged policy, which is optimal with this share and otherwise random, to the optimum.
double gain_kept_from_logs(const Mdp& mdp, double share, int users) {
  std::mt19937 random(1);
  const Plan optimum = value_iteration(mdp);
  std::vector<double> logged = uniform_chances(mdp);
  std::vector<double> released = logged;
  for (const int row : mdp.offered_rows())
    logged[row] += share * ((optimum.policy[row / mdp.actions()] == row % mdp.actions() ? 1 : 0) -
                            logged[row]);
  const LogReleaseResult result =
      release_from_logs({play_users(mdp, logged, users, 100, random), 1, 1});
  for (std::size_t i = 0; i < result.states.size(); ++i) {
    double* row = &released[std::stoi(result.states[i]) * mdp.actions()];
    std::fill_n(row, mdp.actions(), 0);
    row[std::stoi(result.actions[i])] = 1;
  }
  const double before = expected_return(mdp, logged);
  return (expected_return(mdp, released) - before) / (start_value(mdp, optimum.values) - before);
}

}  // namespace

// These hold large logs, which would count against the memory of any later test's commands.
TEST_SUITE_BEGIN("logs");

TEST_CASE("a user adds 1 in L2 to the counts, whatever the others did") {
  std::mt19937 random(1);
  const std::vector<LoggedStep> steps = wandering_users(30, 100, random);
  const Cells all = cells_of(count_log(steps, 2));
  std::set<std::size_t> sizes;
  for (int user = 0; user < 30; ++user) {
    std::vector<LoggedStep> others = steps;
    std::erase_if(others,
                  [&](const LoggedStep& step) { return step.user == std::to_string(user); });
    Cells without = cells_of(count_log(others, 2));
    double squares = 0;
    std::size_t changed = 0;
    for (const auto& [cell, count] : all) {
      squares += std::pow(count - without[cell], 2);
      changed += count != without[cell] ? 1 : 0;
    }
    CHECK((squares <= 1 && squares > 1 - 1e-7 && without.size() == all.size()));
    sizes.insert(changed);
  }
  CHECK((*sizes.begin() < 30 && *sizes.rbegin() == 64));
  CHECK(cells_of(count_log(
            {{"u", "a", "x", -2.9, "b"}, {"u", "a", "x", 7, "c"}, {"v", "a", "x", -1.1, "z", true}},
            2)) == Cells{{"a|x|b|-1|false", 1}, {"a|x||-1|true", 1}});
}

TEST_CASE("the order of rows between users changes no bit of the counts") {
  std::mt19937 random(2);
  const std::vector<LoggedStep> steps = wandering_users(200, 12, random);
  for (int trial = 0; trial < 5; ++trial) {
    std::map<std::string, std::size_t> next;
    std::vector<std::string> turns;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      next.emplace(steps[i].user, i);
      turns.push_back(steps[i].user);
    }
    std::shuffle(turns.begin(), turns.end(), random);
    std::vector<LoggedStep> mixed;
    for (const std::string& user : turns) mixed.push_back(steps[next[user]++]);
    CHECK(cells_of(count_log(mixed, 1)) == cells_of(count_log(steps, 1)));
  }
}

TEST_CASE("the threshold and the noise are as the certificate states") {
  const Certificate certificate = release_from_logs({std::vector<LoggedStep>(), 1, 1}).certificate;
  // From SciPy, by the formula of Gopi et al.
  CHECK(certificate.sigma == doctest::Approx(3.8841408).epsilon(1e-6));
  CHECK(certificate.threshold == doctest::Approx(20.497465).epsilon(1e-6));
  UserHistogram histogram;
  for (int user = 0; user < 20'000; ++user)
    histogram.add(std::to_string(user), {std::to_string(user), "a", "b"});
  // Each cell has a count of 1, one deviation below this threshold.
  CHECK(std::abs(std::ssize(release_cells(std::move(histogram), 3, 4)) / 20'000.0 - 0.1587) <
        0.015);
}

TEST_CASE("20,000 users keep nine tenths of the gain at epsilon 1") {
  CHECK(gain_kept_from_logs(slippery_lake(4, "SFFFFHFHFFFHHFFG"), 0.6, 20'000) >= 0.9);
  CHECK(gain_kept_from_logs(
            slippery_lake(8, "SFFFFFFFFFFFFFFFFFFHFFFFFFFFFHFFFFFHFFFFFHHFFFHFFHFFHFHFFFFHFFFG"),
            0.6, 20'000) >= 0.9);
  CHECK(gain_kept_from_logs(slippery_cliff(), 0.6, 20'000) >= 0.9);
}

TEST_CASE("where every step costs, a rare action is no short cut") {
  // Walking takes 10 steps. Dawdling goes nowhere, and few users tried it.
  std::vector<LoggedStep> steps;
  for (int user = 0; user < 20'000; ++user) {
    const std::string name = std::to_string(user);
    if (user < 200) steps.push_back({name, "0", "dawdle", -1, "0"});
    for (int at = 0; at < 10; ++at)
      steps.push_back({name, std::to_string(at), "walk", -1, std::to_string(at + 1), at == 9});
  }
  CHECK(release_from_logs({steps, 1, 1, {}, {{"discount", 1}}}).actions ==
        std::vector<std::string>(10, "walk"));
}

TEST_CASE_FIXTURE(Terminal,
                  "nothing that one user alone has is written, however many rows it has") {
  std::vector<LoggedStep> steps;
  for (int user = 0; user < 400; ++user)
    steps.push_back({std::to_string(user), "=home", user % 2 == 0 ? "rest" : "walk",
                     1.0 * (user % 2), "bed", true});
  std::string text = as_csv(steps);
  const Cells before = cells_of(count_log(steps, 1));
  for (int row = 0; row < 250'000; ++row)
    text +=
        "zoe,=home,gamble,1000,casino,false\nZoe,casino,win,1000,casino,false\nzoe,=HOME,walk,1,"
        "bed,true\nzoe,=home,rest,0,bed,true\n";
  write("log.csv", text);
  Cells after = cells_of(count_log(path("log.csv"), {}, 1, {}));
  CHECK(after["casino|win|casino|1000|false"] == 0.5);
  CHECK(after["=home|rest||0|true"] == before.at("=home|rest||0|true") + 0.5);

  // A cell of one user passes by chance with at most δ/2.
  const std::string release = "tacit release --epsilon 1 --delta 1e-9 --reward-step 1 --logs ";
  const Finished with = run(release + "log.csv --out with");
  CHECK(read("with/policy.csv") == "state,action\n'=home,walk\n");
  write("log.csv", as_csv(steps));
  const Finished without = run(release + "log.csv --out without");
  CHECK(terms_of("with") == terms_of("without"));
  CHECK(replaced(without.out, "without\n", "with\n") == with.out);
  CHECK(Json::parse(read("with/certificate.json"))["privacy_unit"] == "user");
  write("w.csv", "s,a,s_next,p,r\n=home,rest,bed,1,0\n=home,walk,bed,1,1\n");
  CHECK(answer("tacit check --mdp w.csv --policy with/policy.csv")["return"] == 1);

  write("log.csv", as_csv({steps[0]}));
  CHECK(says(run(release + "log.csv --out lone").err, "the policy is empty"));
  CHECK(read("lone/policy.csv") == "state,action\n");
}

TEST_CASE_FIXTURE(Terminal, "a log is read as it was saved, a piece at a time") {
  std::mt19937 random(3);
  const std::vector<LoggedStep> steps = wandering_users(20'000, 12, random);
  const Cells expected = cells_of(count_log(steps, 1));
  const std::string text = as_csv(steps);
  const std::string rows = text.substr(text.find('\n'));
  REQUIRE(text.size() > 5 * kMebibyte);
  write("minari.csv", "episode_id,observations,actions,rewards,next_observations,terminations" +
                          replaced(replaced(rows, ",1,", ",1.0,"), "\n", "\r\n"));
  write("own.csv", "Visits\nPatient ID;bed;drug;score;next bed;over" + replaced(rows, ",", ";"));
  run("gzip -1 own.csv");
  const CountedLog minari = count_log(path("minari.csv"), {}, 1, {});
  CHECK((minari.users_are_episodes && cells_of(minari) == expected));
  const CountedLog own = count_log(path("own.csv.gz"),
                                   {{"state", "bed"},
                                    {"action", "drug"},
                                    {"reward", "score"},
                                    {"next_state", "next bed"},
                                    {"terminal", "over"}},
                                   1, {});
  CHECK((own.user_column == "Patient ID" && cells_of(own) == expected));

  const std::string release = "tacit release --epsilon 1 --reward-step 1 --out r --logs log.csv";
  write("log.csv", text + "7,1,1,much,2,false\n");
  refuses(release,
          fmt::format("log.csv:{}: column 'reward' needs a finite number", steps.size() + 2));
  refuses(release + " --rename user=who", "--rename user=who: unknown column");
  refuses(release + " --set dqn.rate=1", "has no effect on a release from logs");
  refuses(release + " --map 5x5-ring", "excludes");
  refuses("tacit release --epsilon 1 --out r --logs log.csv", "--reward-step");
  refuses("tacit release --epsilon 1 --out r --logs log.csv --reward-step 0", "from 1e-6 to 1e9");
  write("log.csv", "s,a,r,s_next\n0,0,0,0\n");
  refuses(release, "needs the column user or episode");
  write("log.csv", "driver,customer,s,a,r,s_next\n0,0,0,0,0,0\n");
  refuses(release, "both 'driver' and 'customer' may name the user");
  CHECK_FALSE(exists(path("r")));
}

TEST_SUITE_END();
