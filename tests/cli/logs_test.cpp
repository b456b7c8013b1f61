// tacit release --logs.
#include "tests/support/logs.h"

#include <fmt/format.h>

#include "host/base/limits.h"
#include "tests/cli/program.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// In order, so that two logs can be compared whatever their users are called.
std::vector<std::string> visits_of(const ReadLog& read) {
  const LogVisits& log = read.visits;
  std::vector<std::string> lines;
  for (const Visit& visit : log.visits) {
    lines.push_back(
        fmt::format("{}|{}|{}|{}", log.states[visit.state], log.actions[visit.action], visit.reward,
                    visit.end == StepEnd::kEnds ? "end" : log.states[visit.next_state]));
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

// Each query's counts, in its own deviations.
struct Counts {
  std::vector<double> names, outcomes;

  explicit Counts(const NoisyLog& log) {
    const double name_sigma = LogBudget(1, 1e-5).unit_sigma *
                              std::sqrt(log.visits_per_user / kLogShares[kNameQuery].share);
    const auto add = [&](const std::vector<float>& cells, double sigma) {
      for (const float cell : cells) outcomes.push_back(cell / sigma);
    };
    for (const NoisyState& state : log.states) {
      for (const auto& [name, users, cells] : state.actions) {
        names.push_back(users / name_sigma);
        add(cells.links, log.next_sigma);
        add(cells.groups, log.next_sigma);
        add({cells.unnamed}, log.next_sigma);
        add(cells.step_rewards, log.step_reward_sigma);
        add(cells.end_rewards, log.end_reward_sigma);
      }
    }
  }
};

// As a share of the whole budget.
double share_spent(const std::vector<double>& with, const std::vector<double>& without) {
  REQUIRE(with.size() == without.size());
  double squares = 0;
  for (std::size_t i = 0; i < with.size(); ++i) squares += std::pow(with[i] - without[i], 2);
  return squares * std::pow(LogBudget(1, 1e-5).unit_sigma, 2);
}

// Half of 2,000 users rest, and half walk, which pays.
std::string walkers(const std::string& header, const std::string& before = "") {
  std::string text = header + "\n";
  for (int user = 0; user < 2000; ++user)
    text += fmt::format("{}{},home,{},{},bed,true\n", before, user, user % 2 == 0 ? "rest" : "walk",
                        user % 2);
  return text;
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
  return play_users(mdp, uniform_probabilities(mdp), users, 150, random);
}

}  // namespace

// These hold large logs, which would count against the memory of any later test's commands.
TEST_SUITE_BEGIN("logs");

TEST_CASE("no user moves a query by more than its share, whatever that user did") {
  // All users pass four states, so the cap is 4 and each name and link is far from its threshold.
  std::vector<LoggedStep> crowd;
  for (int user = 0; user < 4000; ++user) {
    for (int at = 0; at < 4; ++at)
      crowd.push_back({std::to_string(user), std::to_string(at), user % 2 == 0 ? "a" : "b",
                       1.0 + user % 4, std::to_string(at + 1), at == 3});
  }
  std::mt19937 random(1);
  double most = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<LoggedStep> without = crowd;
    std::vector<LoggedStep> own;
    const unsigned states = trial % 3 == 0 ? 4 : trial % 3 == 1 ? 8 : 1000;
    for (int row = 0; row < 50; ++row) {
      constexpr std::array kRewards = {1.0, 2.5, 4.0, -3.0, 1e9};
      own.push_back({"zoe", std::to_string(random() % states), std::string(1, 'a' + random() % 3),
                     kRewards.at(trial % 2 == 0 ? 0 : random() % 5),
                     std::to_string(random() % states), random() % 4 == 0});
      // With a twin in both logs, both draw the same noise for the same cells.
      without.push_back(own.back());
      without.back().user = "twin";
    }
    std::vector<LoggedStep> with = without;
    with.insert(with.end(), own.begin(), own.end());
    const Counts first(measure_steps(with, trial));
    const Counts second(measure_steps(without, trial));
    CHECK(share_spent(first.names, second.names) <= 1.001 * kLogShares[kNameQuery].share);
    most = std::max(most, share_spent(first.outcomes, second.outcomes));
  }
  CHECK(most == doctest::Approx(kLogShares[kOutcomeQuery].share).epsilon(1e-3));
}

TEST_CASE("only a user's first visit to a state counts, however the user is spelt") {
  const std::vector<LoggedStep> steps = {{"7", "a", "x", -2.5, "b"},
                                         {"7.0", "a", "y", 7, "c"},
                                         {" 07", "a", "y", 7, "c"},
                                         {"12345678901234567890", "a", "x", 1, "z", true},
                                         {"12345678901234567890.0", "a", "x", 2, "z", true}};
  CHECK(visits_of(read_log({steps, 1}, {}, {})) ==
        std::vector<std::string>{"a|x|-2.5|b", "a|x|1|end"});
  CHECK(visits_of(read_log({steps, 1, 4}, {}, {})).front() == "a|x|-4|b");
}

TEST_CASE("the order of rows between users changes no visit") {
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
    CHECK(visits_of(read_log({mixed, 1}, {}, {})) == visits_of(read_log({steps, 1}, {}, {})));
  }
}

TEST_CASE("the threshold and the noise are as the certificate states") {
  const Certificate certificate = release_from_logs({std::vector<LoggedStep>(), 1}).certificate;
  // From SciPy: the Gaussian mechanism at 1 + log(1 - 1e-6) and 9e-6, and then norm.isf(1e-12).
  CHECK(certificate.sigma == doctest::Approx(3.7542556).epsilon(1e-6));
  CHECK(measure_steps({}, 1).name_threshold == doctest::Approx(53.818501).epsilon(1e-6));
  double total = 0;
  for (const auto& [query, share] : certificate.shares) total += share;
  CHECK(total == doctest::Approx(1));
}

TEST_CASE("of a million users with a state each, none is named") {
  std::vector<LoggedStep> steps(1'000'000);
  for (std::size_t user = 0; user < steps.size(); ++user)
    steps[user] = {std::to_string(user), std::to_string(user), "a", 1, "", true};
  CHECK(measure_steps(std::move(steps), 1).named_states() == 0);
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
  const LogReleases release(steps, 1);
  for (unsigned seed = 0; seed < 10; ++seed) CHECK(release(seed)["0"] != "dawdle");
}

TEST_CASE_FIXTURE(Terminal,
                  "nothing that one user alone has is written, however many rows it has") {
  const std::string crowd =
      replaced(walkers("user,state,action,reward,next_state,terminal"), "home", "=home");
  std::string text = crowd;
  for (int row = 0; row < 250'000; ++row)
    text += "zoe,casino,win,1000,casino,false\nZoe,=home,gamble,1000,casino,false\n";
  write("log.csv", text);
  const std::string release = "tacit release --epsilon 3 --logs log.csv --out ";
  const Finished with = run(release + "with");
  CHECK(read("with/policy.csv") == "state,action\n'=home,walk\n");
  CHECK_FALSE(says(with.out + with.err + read("with/certificate.json"), "casino"));
  CHECK(Json::parse(read("with/certificate.json"))["privacy_unit"] == "user");
  write("w.csv", "s,a,s_next,p,r\n=home,rest,bed,1,0\n=home,walk,bed,1,1\n");
  CHECK(answer("tacit check --mdp w.csv --policy with/policy.csv")["return"] == 1);

  write("log.csv", "user,state,action,reward,next_state\nann,home,rest,1,bed\n");
  CHECK(says(run(release + "lone").err, "the policy is empty"));
  CHECK(read("lone/policy.csv") == "state,action\n");
}

TEST_CASE_FIXTURE(Terminal, "a release of version 0.1.0 still opens") {
  write("w.csv", "s,a,s_next,p,r\nhome,rest,bed,1,0\nhome,walk,bed,1,1\n");
  const std::string policy = std::filesystem::absolute("stored/release-from-logs/policy.csv");
  CHECK(answer("tacit check --mdp w.csv --policy " + policy)["return"] == 1);
}

TEST_CASE_FIXTURE(Terminal, "a release never guesses who the user is") {
  const std::string rest = ",state,action,reward,next_state,terminal";
  const std::string release = "tacit release --epsilon 3 --logs log.csv --out ";
  write("log.csv", walkers("stay_id,episode" + rest, "ann,"));
  refuses(release + "r", "Give --user COLUMN (it may be 'stay_id' or 'episode'), or --user row");
  refuses(release + "r --user stayid", "did you mean 'stay_id'?");
  CHECK(answer(release + "one --user stay_id")["states"] == 0);
  CHECK(answer(release + "renamed --rename user=stay_id")["states"] == 0);
  CHECK(answer(release + "episodes --user episode")["states"] == 1);
  const Json rows = answer(release + "rows --user row");
  CHECK((rows["states"] == 1 && says(rows["neighbours"], "one row")));
  write("log.csv", walkers("episode_id" + rest));
  refuses(release + "r", "it may be 'episode_id'");
  write("log.csv", walkers("Patient ID" + rest));
  CHECK(says(answer(release + "known")["neighbours"], "'Patient ID'"));
  refuses(release + "r --user row", "'Patient ID' names a person");
  write("log.csv", walkers("uid,driver_id" + rest, "ann,"));
  refuses(release + "r", "both 'uid' and 'driver_id' may name the user");
  write("log.csv", "driver,customer,s,a,r,s_next\n0,0,0,0,0,0\n");
  refuses(release + "r", "both 'driver' and 'customer' may name the user");
  CHECK_FALSE(exists(path("r")));
}

TEST_CASE_FIXTURE(Terminal, "time-outs, endings and next states are read as they were meant") {
  // Half of the users take 5 and go. The others earn 1 a step, as `stays` logs it.
  const auto choice_in = [&](const std::string& columns, const std::string& goes,
                             const std::vector<std::string>& stays) {
    std::string text = "user,state,action,reward,next_state" + columns + "\n";
    for (int user = 0; user < 4000; user += 2) {
      text += fmt::format("{},new,cash,5,gone{}\n", user, goes);
      for (const std::string& row : stays) text += fmt::format("{},{}\n", user + 1, row);
    }
    write("log.csv", text);
    return LogReleases(path("log.csv").string())(1)["new"];
  };
  for (const std::string columns :
       {",done,truncated", ",terminals,timeouts", ",terminal,TimeLimit.truncated"})
    CHECK(choice_in(columns, ",1,0", {"new,join,1,in,0,0", "in,stay,1,in,1,1"}) == "join");
  CHECK(choice_in(",terminated,truncated", ",1,0", {"new,join,1,in,0,0", "in,stay,1,in,0,1"}) ==
        "join");
  CHECK(choice_in(",terminated,truncated", ",1,0", {"new,join,1,in,0,0", "in,stay,1,in,1,1"}) ==
        "cash");
  CHECK(choice_in("", "", {"new,join,1,in", "in,stay,1,in"}) == "join");
  CHECK(choice_in("", "", {"new,join,1,in", "in,stay,1,out"}) == "cash");
  CHECK(choice_in("", "", {"new,join,9,In debt", "in_debt,pay,-100,gone"}) != "join");
  CHECK(choice_in("", "", {"new,join,9,left", "new,cash,5,gone"}) == "join");
  CHECK(choice_in("", "", {"new,join,9,gone", "old,cash,5,gone"}) == "join");
  CHECK(choice_in(",done", ",1", {"new,join,1,In,0", "in,stay,1,IN,0"}) == "join");
  CHECK(choice_in(",done", ",1", {"new,join,1,0.10000000149011612,0", "0.1,stay,1,0.1,0"}) ==
        "join");
  CHECK(choice_in(",done", ",1", {"new,join,1,#2,0", "in,sell,100,gone,1"}).empty());
  CHECK(says(run("tacit release --epsilon 3 --logs log.csv --out r").err, "next_state is spelt"));
}

TEST_CASE_FIXTURE(Terminal, "a log whose rows are reversed or swallowed is refused") {
  const std::string header = "user,state,action,reward,next_state,terminal,note\n";
  const std::string release = "tacit release --epsilon 1 --logs log.csv --out r";
  std::string rows;
  for (int user = 0; user < 2000; ++user)
    rows += fmt::format("{0},s,bet,9,end,1,\n{0},s,bet,-1,s,0,\n", user);
  write("log.csv", header + rows);
  refuses(release, "from the newest to the oldest");
  for (const std::string closing : {"5\" disk", "5\""}) {
    write("log.csv",
          fmt::format("{}zoe,s,a,0,s,0,\"hi\n{}zoe,s,a,0,s,0,{}\n", header, rows, closing));
    refuses(release, "log.csv:2: a quote opens here and closes on line 4003");
  }
  write("log.csv", header + "zoe,s,a,0,s,0,\"Dear all,\nwell, \"\"no\"\"\"\n");
  CHECK(run(release).status == 0);
}

TEST_CASE_FIXTURE(Terminal, "an error quotes only a few letters of a log") {
  const std::string header = "user,state,action,reward,next_state,terminal\n";
  const std::string row = "ann,ward-7,morphine,1,ward-9,false\n";
  for (const std::string& text :
       {row + row, fmt::format("{}ann,s,a,\"1\n{}\",t,false\n", header, row),
        header + "ann,s,a,1,t,gave her morphine\n",
        "\"note\n" + row + "\",state,action,reward,next_state\n"}) {
    write("log.csv", text);
    for (const std::string flags : {"", " --user note2", " --rename user=who"}) {
      const Finished finished = run("tacit release --epsilon 1 --logs log.csv --out r" + flags);
      CHECK(finished.status == 2);
      CHECK_FALSE(says(finished.err, "morphine"));
    }
  }
}

TEST_CASE_FIXTURE(Terminal, "a log is read as it was saved, a piece at a time") {
  std::mt19937 random(3);
  const std::vector<LoggedStep> steps = wandering_users(20'000, 12, random);
  const auto expected = visits_of(read_log({steps, 1}, {}, {}));
  const std::string text = as_csv(steps);
  const std::string rows = text.substr(text.find('\n'));
  REQUIRE(text.size() > 5 * kMebibyte);
  write("minari.csv", "episode_id,observations,actions,rewards,next_observations,terminations" +
                          replaced(replaced(rows, ",1,", ",1.0,"), "\n", "\r\n"));
  write("own.csv", "Visits\nPatient ID;bed;drug;score;next bed;over" + replaced(rows, ",", ";"));
  run("gzip -1 own.csv");
  CHECK(visits_of(read_log(
            {.logs = path("minari.csv").string(), .epsilon = 1, .user = "episode_id"}, {}, {})) ==
        expected);
  const ReadLog own = read_log({path("own.csv.gz").string(), 1},
                               {{"state", "bed"},
                                {"action", "drug"},
                                {"reward", "score"},
                                {"next_state", "next bed"},
                                {"terminal", "over"}},
                               {});
  CHECK((own.user_column == "Patient ID" && visits_of(own) == expected));

  const std::string release = "tacit release --epsilon 1 --out r --logs log.csv";
  write("log.csv", text + "7,1,1,much,2,false\n");
  refuses(release,
          fmt::format("log.csv:{}: column 'reward' needs a finite number", steps.size() + 2));
  refuses(release + " --rename user=who", "--rename user=who: unknown column");
  refuses(release + " --set dqn.rate=1", "has no effect on a release from logs");
  refuses(release + " --map 5x5-ring", "excludes");
  refuses(release + " --reward-step 0", "from 1e-6 to 1e9");
  CHECK_FALSE(exists(path("r")));
}

TEST_SUITE_END();
