#include "host/studies/offline/experiment.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/checksum.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/log_file.h"
#include "host/studies/control/scored_runs.h"
#include "host/studies/offline/runs.h"

namespace tacit {
namespace {

bool bears_on_offline(const std::string& key, const Method& method) {
  if (key.starts_with("cloning.")) return method.learner == Learner::kCloning;
  return method.learner == Learner::kLogs || key.starts_with("evaluation.") ||
         key.starts_with("results.");
}

std::unique_ptr<StudyLog> checked_log(NamedLog named, bool has_world, const std::string& place) {
  try {
    return std::make_unique<StudyLog>(std::move(named), has_world);
  } catch (const UnusableLog& error) {
    throw InputError(place, error.what());
  }
}

void add_log(ScoredJobs& jobs, const StudyLog& given) {
  const FeatureLog& log = given.named().log;
  const LogLayout& layout = log.layout;
  Json names = Json::array();
  for (std::uint32_t id = 0; id < log.names.size(); ++id) names.push_back(log.names[id]);
  jobs.log = {{"features", given.named().columns},       {"actions", layout.actions},
              {"is_continuous", layout.is_continuous},   {"is_sequential", layout.is_sequential},
              {"has_propensity", layout.has_propensity}, {"names", std::move(names)}};
  const std::vector<User> learners = given.some_users(given.users(), 0);
  jobs.cells.reserve(log.rows() * layout.width());
  for (User user = 0; user < log.users.size(); ++user) {
    jobs.rows_of_users.push_back(log.users[user].rows);
    for (const std::uint32_t row : log.rows_of(user))
      jobs.cells.insert(jobs.cells.end(), log.row(row), log.row(row) + layout.width());
    if (log.users[user].rows > 0 && !std::ranges::binary_search(learners, user))
      jobs.scorers.push_back(user);
  }
}

class OfflineExperiment final : public ScoredExperiment {
 public:
  // `described` has the log's name and users, and what else binds a result folder to it.
  OfflineExperiment(Study given, std::vector<ControlWorld> given_worlds,
                    std::vector<Trainer> given_trainers, Json described,
                    std::unique_ptr<StudyLog> log)
      : ScoredExperiment(std::move(given), std::move(given_worlds), std::move(given_trainers)),
        described_(std::move(described)),
        log_(std::move(log)) {
    const Settings& settings = study().settings;
    const auto all = described_.at("users").get<std::size_t>();
    std::set<std::size_t> counts;
    for (const Json& users : settings.at("users"))
      counts.insert(users == "auto" ? all : users.get<std::size_t>());
    settings.require(*counts.rbegin() <= all, {"users"},
                     fmt::format("the log has only {} users to learn from", all));
    count_runs(study(), {counts.size(), settings.at("epsilons").size(), study().grid_points(),
                         seeds().size()});
    for (const MethodArm& contender : contenders_of(study(), trainers()))
      add_arms(contender, counts);
  }

  void check(const Context& /*context*/) const override {
    for (const Arm& arm : arms_) {
      if (arm.method == nullptr) continue;
      try {
        static_cast<void>(LogPlan::Budget(arm.epsilon, settings_at(arm.point)->real("delta")));
      } catch (const std::domain_error& error) {
        throw InputError(study().settings.place({"epsilons"}),
                         fmt::format("ε = {}: {}", arm.epsilon, error.what()));
      }
    }
  }

  Json resolved_axes() const override {
    Json axes = {{"logs", Json::array({described_})}, {"env", Json::array()}};
    axes.update(ScoredExperiment::resolved_axes());
    return axes;
  }

  std::size_t runs() const override { return arms_.size() * seeds().size(); }

  Json coordinates(std::size_t number) const override {
    const Arm& arm = arm_of(number);
    Json cells = {{"log", described_.at("name")},
                  {"method", arm.name()},
                  {"epsilon", json_number(arm.epsilon)},
                  {"users", arm.users},
                  {"seed", seed_of(number)}};
    cells.update(study().grid_cells(arm.point, changes(arm)));
    return cells;
  }

  // A pass over a row takes about six operations for each weight.
  double work(std::size_t number) const override {
    if (arm_of(number).method == nullptr) return 0;
    const Settings& settings = *settings_at(arm_of(number).point);
    if (arm_of(number).method->learner == Learner::kCloning)
      return settings.real("cloning.steps") * 256 * 6 * 5000;
    return settings.real_or("fit.steps", 500) * settings.real_or("fit.batch", 192) * 64 * 6 * 3000 +
           settings.real("plan.steps") * 8 * 6 * 1500;
  }
  Footprint footprint(std::size_t number) override {
    return {1e6 + 12.0 * static_cast<double>(arm_of(number).users), 2000, 5000};
  }

  void execute_built_in(const RunNumbers& numbers, const Workers& workers,
                        const Finish& finish) override {
    std::mutex mutex;
    std::set<std::string> told;
    const auto train = [&](RunWave& wave) {
      std::vector<OfflineRun> runs;
      for (const std::size_t number : wave.runs) {
        const Arm& arm = arm_of(number);
        runs.push_back(
            {arm.method, settings_at(arm.point), arm.epsilon, arm.users, seed_of(number)});
      }
      const std::vector<FinishedRun> records =
          run_offline(runs, *log_, world_of(wave.runs[0]), workers, wave.on_progress);
      for (std::size_t i = 0; i < runs.size(); ++i) {
        finish(wave.runs[i], records[i]);
        const std::string refusal = records[i].record.value("refusal", "");
        const std::lock_guard lock(mutex);
        if (!refusal.empty() && told.insert(refusal).second)
          notify(workers.context,
                 "Warning: some runs get the status refused, since " + refusal + ".");
      }
    };
    const auto share_kernels = [&](std::size_t run, std::size_t other) {
      return arm_of(run).method == arm_of(other).method;
    };
    run_stages({{numbers, train, [&](std::size_t run) { return work(run); }, share_kernels}},
               workers);
  }

  StudyTables tables() const override {
    return {
        {"log", "method", "epsilon", "privacy_unit", "sigma", "users", "seed", "status", "return",
         "logged_return"},
        {},
        {{"log", "method", "epsilon", "privacy_unit", "users"},
         {},
         {"return", "logged_return"},
         std::string(
             worlds().empty()
                 ? "A bandit's return is estimated on users whom no run learnt from. Without "
                   "propensities, that takes the logged actions to have been random."
                 : "The return is that of the greedy policy in the world.") +
             " logged_return is that of the log. A run that a release would refuse is counted as "
             "failed.\nUnit user: ε covers all the rows of one user.\n" +
             claims_in_words(trainers()) +
             "These runs are seeded "
             "simulations, and protect nothing: give the study only public data."}};
  }

 private:
  struct Arm : MethodArm {
    std::size_t users;
  };

  Study::Changes changes(const MethodArm& arm) const {
    return [this, arm](const std::string& key) {
      if (arm.method == nullptr) return changes_scored_trainer(key, *arm.trainer, study());
      return !study().is_trainers_key(key) && bears_on_offline(key, *arm.method);
    };
  }

  void add_arms(const MethodArm& contender, const std::set<std::size_t>& counts) {
    const std::size_t first = arms_.size();
    for (const MethodArm& arm : arms_of(contender, study(), changes(contender))) {
      for (const std::size_t users : counts) arms_.push_back({arm, users});
    }
    std::ranges::stable_sort(std::span(arms_).subspan(first), {},
                             [](const Arm& arm) { return std::pair(arm.point, arm.users); });
  }

  const MethodArm& method_of(std::size_t number) const override { return arm_of(number); }
  const ControlWorld* world_of(std::size_t /*number*/) const override {
    return worlds().empty() ? nullptr : &worlds().front();
  }

  void load(Backend& backend, const Context& context) override {
    if (log_) return;
    log_ = checked_log(play_log(worlds().at(0), study().settings, described_.at("users").get<int>(),
                                backend, context),
                       true, study().settings.place({"env"}));
  }

  // Each job lists its users.
  std::size_t jobs_at_once() const override {
    return std::clamp<std::size_t>(50'000'000 / (log_->users() + 1), 16, 2048);
  }

  void add_data(ScoredJobs& jobs, std::span<const std::size_t> numbers) const override {
    add_log(jobs, *log_);
    for (const std::size_t number : numbers)
      jobs.learners.push_back(log_->some_users(arm_of(number).users, seed_of(number)));
  }

  void add_cells(Json& row, std::size_t /*number*/, const Json& /*score*/,
                 const Workers& /*workers*/) override {
    row["logged_return"] = json_number(log_->logged_return());
  }

  const Arm& arm_of(std::size_t number) const { return arms_[number / seeds().size()]; }

  Json described_;
  std::unique_ptr<StudyLog> log_;  // One that is played waits for the backend.
  std::vector<Arm> arms_;
};

NamedLog read_study_log(const Study& study, const Context& context) {
  const Settings& settings = study.settings;
  const std::string name = to_text(settings.at("logs"));
  const auto path = find_path(name, study.base_of("logs"));
  settings.require(path.has_value(), {"logs"}, quote(name) + " is no file");
  LogReleaseRequest request{path->string(), HUGE_VAL};
  if (!settings.is("user", "")) request.user = to_text(settings.at("user"));
  settings.at("features").get_to(request.features);
  Renames renames;
  for (const auto& [ours, theirs] : settings.parameters("rename.")) renames[ours] = to_text(theirs);
  const auto require_features = [&](bool has_features) {
    settings.require(
        has_features, {"logs"},
        "the study takes a log with features; list them, as in features = [\"state\"]");
  };
  return *read_log(request, renames, context, require_features).features;
}

std::string checksum_of_log(const FeatureLog& log) {
  Checksum sum;
  for (const User user : log.all_users()) {
    sum.add(std::as_bytes(std::span(&log.users[user].rows, 1)));
    for (const std::uint32_t row : log.rows_of(user))
      sum.add(std::as_bytes(std::span(log.row(row), log.layout.width())));
  }
  for (std::uint32_t id = 0; id < log.names.size(); ++id)
    sum.add(std::as_bytes(std::span(log.names[id])));
  return sum.text();
}

void require_log_of_world(const StudyLog& log, const ControlWorld& world,
                          const Settings& settings) {
  const LogLayout& layout = log.named().log.layout;
  const WorldSizes& sizes = world.sizes();
  const auto is_action = [&](const ScaledInput& action) {
    const double place = parse_number(log.named().log.names[*action.name]).value_or(-1);
    return place >= 0 && place < sizes.actions && place == std::floor(place);
  };
  settings.require(
      layout.features == sizes.observations && layout.is_continuous == sizes.is_continuous &&
          (layout.is_continuous ? layout.actions == sizes.actions
                                : std::ranges::all_of(log.exact_scales().actions, is_action)),
      {"env", "logs"},
      fmt::format("the log does not fit {}, which has {} observations, and {}", world.name(),
                  sizes.observations,
                  sizes.is_continuous ? fmt::format("actions of {} numbers", sizes.actions)
                                      : fmt::format("the actions 0 to {}", sizes.actions - 1)));
}

}  // namespace

std::unique_ptr<Experiment> make_offline_experiment(Study study, std::vector<Trainer> trainers,
                                                    const Context& context) {
  const Settings& settings = study.settings;
  for (const GridAxis& axis : study.grid) {
    if (axis.name.starts_with("env.") || axis.name.starts_with("behaviour.") || axis.name == "user")
      throw InputError(axis.place, "a study has one log, so set " + axis.name + " outside [grid]");
  }
  const bool has_file = !settings.is("logs", "");
  std::vector<ControlWorld> worlds;
  if (!settings.is("env", "")) {
    worlds.emplace_back(to_text(settings.at("env")), study.base_of("env"), settings.place({"env"}),
                        context);
    Study of_world = study;
    for (const auto& [name, value] : settings.parameters("rename."))
      of_world.settings.erase_parameter("rename." + name);
    apply_parameters(of_world, worlds, context);
    static_cast<void>(worlds[0].env(settings));
  }
  if (!has_file && worlds.empty())
    throw InputError(study.source,
                     "an offline study needs logs = FILE, or env = WORLD to play a log in");

  Json described = {
      {"name", has_file ? name_of_file(to_text(settings.at("logs"))) : worlds[0].name()},
      {"scored_in", worlds.empty() ? "" : worlds[0].name()},
      {"users", 0}};
  std::unique_ptr<StudyLog> log;
  if (has_file) {
    log =
        checked_log(read_study_log(study, context), !worlds.empty(), to_text(settings.at("logs")));
    described.update({{"users", log->users()}, {"checksum", checksum_of_log(log->named().log)}});
    if (!worlds.empty()) require_log_of_world(*log, worlds[0], settings);
    if (worlds.empty() && log->named().log.layout.needs_planning())
      notify(context,
             "Warning: only a simulator can score a policy from this log, so no run gets a return. "
             "Give env.");
  } else {
    for (const Json& users : settings.at("users"))
      described["users"] = std::max(described["users"], users == "auto" ? Json(10'000) : users);
  }
  auto experiment =
      std::make_unique<OfflineExperiment>(std::move(study), std::move(worlds), std::move(trainers),
                                          std::move(described), std::move(log));
  experiment->check(context);
  return experiment;
}

std::unique_ptr<Experiment> restore_offline_experiment(Study study,
                                                       std::vector<ControlWorld> worlds,
                                                       const Json& axes) {
  const std::string place = study.source;
  try {
    return std::make_unique<OfflineExperiment>(std::move(study), std::move(worlds),
                                               restore_trainers(axes), axes.at("logs").at(0),
                                               nullptr);
  } catch (const Json::exception& error) {
    throw InputError(place, std::string("its log is damaged: ") + error.what());
  }
}

}  // namespace tacit
