#include "host/studies/reward/experiment.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/json_value.h"
#include "host/base/text.h"
#include "host/studies/reward/axes.h"
#include "host/studies/reward/guarantee.h"
#include "host/studies/reward/own_trainer.h"
#include "host/studies/reward/records.h"
#include "host/studies/reward/training.h"
#include "host/worlds/world_list.h"
#include "irl/attack_cost.h"

namespace tacit {
namespace {

class RewardExperiment final : public Experiment {
 public:
  RewardExperiment(Study given, std::vector<WorldSource> sources, std::vector<Trainer> trainers,
                   const StopToken& stop)
      : Experiment(std::move(given)),
        sources_(std::move(sources)),
        trainers_(std::move(trainers)),
        seeds_(study().settings.at("seeds")) {
    for (const Json& name : study().settings.at("methods")) {
      const Method& method = find_named(methods(), name.get<std::string>(), "method", "methods");
      add_arms({&method}, method.has_epsilon());
    }
    for (const Trainer& trainer : trainers_) add_arms({nullptr, &trainer}, trainer.takes_epsilon);
    study().settings.require(!arms_.empty(), {"methods"}, "methods is empty");
    check_attacks();
    count_runs(study(), {sources_.size(), study().grid_points(), arms_.size()});
    check_own_discounts(*settings_at(0), sources_);
    for (std::size_t world = 0; world < sources_.size(); ++world) add_tasks(world, stop);
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      const Settings settings = study().settings_at(point);
      check_weights(sources_, settings);
      // Only planning shows whether there is an optimum, and only weights can make a reward too
      // large.
      for (std::size_t world = 0; world < sources_.size(); ++world) {
        stop.throw_if_requested();
        const Settings own = settings_in_world(settings, sources_[world].name());
        if (world_rules(own).discount == 1 || !sources_[world].parts().empty()) solved(world, own);
      }
      for (const Arm& arm : arms_) {
        stop.throw_if_requested();
        if (arm.method == nullptr) continue;
        noise_multiplier(*arm.method, settings, arm.epsilon, settings.place({"epsilons"}));
        const std::string other = accountant_fallback(*arm.method, settings, arm.epsilon);
        if (other.empty()) continue;
        fallback_ = other;
        fallen_back_.insert(fmt::format("{} at ε = {:g}", arm.name(), arm.epsilon));
      }
    }
  }

  std::size_t runs() const override { return tasks_.size() * seeds_.size(); }

  Json coordinates(std::size_t number) const override {
    const Run run = decode(number);
    Json cells = {{"map", sources_[run.world].name()},
                  {"method", run.arm.name()},
                  {"epsilon", json_number(run.arm.epsilon)},
                  {"seed", run.seed}};
    cells.update(study().grid_cells(run.point, changes(run.world, run.arm)));
    return cells;
  }

  double work(std::size_t number) const override {
    const Run run = decode(number);
    return run.arm.method == nullptr ? 0 : kernel_work(number) + host_work(sources_[run.world]);
  }

  double kernel_work(std::size_t number) const override {
    const Run run = decode(number);
    if (run.arm.method == nullptr) return 0;
    return training_work(*run.arm.method, *settings_of(run), sources_[run.world]);
  }

  Footprint footprint(std::size_t number) override {
    const Run run = decode(number);
    const auto settings = settings_of(run);
    const auto world = solved(run.world, *settings);
    const Mdp& mdp = world->mdp;
    const double attacks = std::max<double>(1, static_cast<double>(settings->at("attacks").size()));
    const double recovered =
        mdp.states() * (world->paid_per == RewardForm::kPerAction ? 1.0 + mdp.actions() : 1.0);
    const double record_bytes = 150 + 2.0 * mdp.states() + attacks * (900 + 17.0 * recovered);
    if (run.arm.method == nullptr) return {0, record_bytes};
    const Family& family = family_of(*run.arm.method);
    return {static_cast<double>(family.memory(plan(run))), record_bytes,
            family.cost(*run.arm.method, *settings, mdp.states(), mdp.actions()).weights};
  }

  std::size_t alike_runs() const override { return seeds_.size(); }
  std::string fallback() const override { return fallback_; }

  void require_practical() const override {
    const Settings& settings = study().settings;
    const Json& names = settings.at("attacks");
    const auto is_lp = [](const Json& name) {
      return find_named(attacks(), to_text(name), "attack", "attacks").sees ==
             Attack::Sees::kActions;
    };
    if (std::none_of(names.begin(), names.end(), is_lp)) return;
    for (const WorldSource& source : sources_) {
      const WorldRules rules = world_rules(settings_in_world(*settings_at(0), source.name()));
      if (!AttackCosts(source.mdp(rules)).is_past_lp_limit()) continue;
      throw InputError(
          settings.place({"attacks"}),
          source.name() + kPastLpLimit + "Set attacks to maxent alone, or add --force");
    }
  }

  void execute(const RunNumbers& numbers, const Workers& workers, const Finish& finish) override {
    std::map<const Trainer*, RunNumbers> by_trainer;
    for (const std::size_t number : numbers)
      by_trainer[decode(number).arm.trainer].push_back(number);
    // A user's code goes first, so that a fault in it shows at once.
    for (const Trainer& trainer : trainers_)
      execute_own(trainer, by_trainer[&trainer], workers, finish);
    const auto train = [&](RunWave& wave) { train_built_in(wave, workers, finish); };
    run_stages({{std::move(by_trainer[nullptr]), train}}, workers);
  }

  std::vector<Json> retrain(std::span<const std::size_t> numbers, Backend& /*backend*/,
                            const Context& context) override {
    std::vector<Json> records;
    if (numbers.empty()) return records;
    const Trainer& trainer = *decode(numbers.front()).arm.trainer;
    Progress progress(context, "checking " + trainer.name, static_cast<double>(numbers.size()),
                      numbers.size());
    run_trainer(trainer, jobs_of(numbers), [&](std::size_t job, SeenPolicy seen) {
      records.push_back(record_without_attacks(own_run(decode(numbers[job]), std::move(seen))));
      progress.advance(1, 1);
    });
    return records;
  }

  StudyTables tables() const override {
    std::string legend =
        "Cost: the return, beside the optimal one. Normalised, it is 0 for random play and 1 for "
        "the optimum.\n"
        "Leak: the correlation of the recovered reward with the true one, beside its chance "
        "level.\n"
        "Failed runs and degenerate attacks are counted, and enter no mean of a leak.\n";
    for (const char* unit : {"reward", "transition", "none"}) {
      legend += std::string("Unit ") + unit + ": " + explain_unit(unit) + "\n";
    }
    legend += claims_in_words(trainers_);
    if (!fallen_back_.empty())
      legend +=
          fmt::format("The noise of {} was {}\n", fmt::join(fallen_back_, ", "), kFallbackNote);
    std::vector<std::string> groups = {"size", "method", "epsilon", "privacy_unit", "attack"};
    if (!have_like_returns(sources_, *settings_at(0))) groups.insert(groups.begin(), "map");
    // clang-format off
    return {{"map", "size", "method", "epsilon", "privacy_unit", "sigma", "seed", "status",
             "return", "test_return", "normalized_return", "optimal_actions",
             "attack", "degenerate", "l1", "l2", "linf", "sign_changes", "correlation", "starc",
             "chance_correlation", "chance_l1", "chance_l2", "chance_linf", "chance_sign_changes",
             "chance_starc", "optimal_return", "random_return"},
            {},
            {groups,
             {"degenerate"},
             {"return", "optimal_return", "normalized_return", "optimal_actions", "correlation",
              "chance_correlation"},
             legend + kSeededWarning}};
    // clang-format on
  }

  Json resolved_axes() const override {
    return with_trainers(describe_worlds(sources_), trainers_);
  }
  Files inputs() const override { return world_files(sources_); }

 private:
  // Of a method or of a user's trainer.
  struct Arm {
    const Method* method;
    const Trainer* trainer = nullptr;
    double epsilon = HUGE_VAL;

    std::string_view name() const { return method != nullptr ? method->name : trainer->name; }
  };

  struct Run {
    std::int64_t seed;
    Arm arm;
    std::size_t point;
    std::size_t world;
  };

  // The runs that differ by their seed alone.
  struct Task {
    std::uint32_t world, point, arm;
  };

  Study::Changes changes(std::size_t world, const Arm& arm) const {
    return [this, world, arm](const std::string& key) {
      if (study().is_trainers_key(key)) return study().trainer_keys.at(key) == arm.name();
      if (study().repeats_runs) return true;
      return changes_world(key, sources_[world], *settings_at(0)) &&
             (arm.method != nullptr ? changes_method(key, *arm.method)
                                    : changes_trainer(key, study()));
    };
  }

  // A run is made once, and not for each value of an axis that cannot change it.
  void add_tasks(std::uint32_t world, const StopToken& stop) {
    for (std::uint32_t point = 0; point < study().grid_points(); ++point) {
      stop.throw_if_requested();
      for (std::uint32_t arm = 0; arm < arms_.size(); ++arm) {
        if (study().first_alike(point, changes(world, arms_[arm])) == point)
          tasks_.push_back({world, point, arm});
      }
      count_runs(study(), {std::max<std::size_t>(tasks_.size(), 1), seeds_.size()});
    }
  }

  void add_arms(Arm arm, bool has_epsilon) {
    if (!has_epsilon) return arms_.push_back(arm);
    for (const Json& epsilon : study().settings.at("epsilons"))
      arms_.push_back({arm.method, arm.trainer, to_double(epsilon)});
  }

  std::function<void()> attack_later(std::size_t number, TrainedRun run, const Workers& workers,
                                     const Finish& finish) const {
    return [&, number, run = std::move(run)] {
      finish(number, attack_run(run, workers.context.stop));
      if (!run.is_own) workers.progress.advance(host_work(run.world->source));
    };
  }

  void train_built_in(RunWave& wave, const Workers& workers, const Finish& finish) {
    std::vector<Training> trainings;
    for (const std::size_t number : wave.runs) trainings.push_back(plan(decode(number)));
    for (const Training& training : trainings) warn_once(*training.world, workers.context);
    std::vector<Played> played = train_and_play(workers.backend, trainings, workers.progress);
    for (std::size_t i = 0; i < played.size(); ++i) {
      const Training& run = trainings[i];
      auto& [trained, test_return] = played[i];
      if (trained.diverged) trained.policy.clear();
      TrainedRun result{run.world,
                        settings_of(decode(wave.runs[i])),
                        privacy_unit(*run.method, run.settings, run.epsilon),
                        run.sigma,
                        {std::move(trained.policy), {}, std::move(trained.q_values)},
                        test_return,
                        std::move(trained.weights)};
      wave.host_work.push_back(attack_later(wave.runs[i], std::move(result), workers, finish));
    }
  }

  void execute_own(const Trainer& trainer, std::span<const std::size_t> numbers,
                   const Workers& workers, const Finish& finish) {
    // Enough to keep a trainer's processes busy, and few enough worlds to hold.
    constexpr std::size_t kJobsAtOnce = 2048;
    const auto threads = static_cast<std::size_t>(thread_count(workers.context));
    // A trainer's pace says nothing of a method's, so it has a progress of its own.
    Progress progress(workers.context, trainer.name, static_cast<double>(numbers.size()),
                      numbers.size());
    for (std::size_t first = 0; first < numbers.size(); first += kJobsAtOnce) {
      const auto some = numbers.subspan(first, std::min(kJobsAtOnce, numbers.size() - first));
      std::vector<std::function<void()>> attacks;
      run_trainer(trainer, jobs_of(some), [&](std::size_t job, SeenPolicy seen) {
        attacks.push_back(attack_later(some[job],
                                       played_own_run(decode(some[job]), std::move(seen), workers),
                                       workers, finish));
        progress.advance(1, 1);
        if (attacks.size() < threads && job + 1 < some.size()) return;
        run_parallel(attacks.size(), static_cast<int>(threads),
                     [&](std::size_t i) { attacks[i](); });
        attacks.clear();
      });
    }
  }

  std::vector<TrainerJob> jobs_of(std::span<const std::size_t> numbers) const {
    std::map<std::pair<std::size_t, std::size_t>, World> worlds;
    std::vector<TrainerJob> jobs;
    for (const std::size_t number : numbers) {
      const Run run = decode(number);
      const std::pair place(run.world, run.point);
      if (!worlds.contains(place)) {
        // The grid's value is no part of such a run, so its trainer must not see one.
        Settings settings = *settings_of(run);
        for (const GridAxis& axis : study().grid) {
          if (study().is_trainers_key(axis.name)) continue;
          if (!study().repeats_runs && !changes_trainer(axis.name, study()))
            settings.set(axis.name, study().settings.at(axis.name), axis.place);
        }
        worlds.emplace(place, make_world(sources_[run.world], std::move(settings)));
      }
      jobs.push_back(job_in(worlds.at(place), run.seed, run.arm.epsilon));
      const Json arguments = study().arguments_at(run.point, run.arm.trainer->name);
      for (const auto& [keyword, value] : arguments.items())
        jobs.back().arguments.push_back({keyword, as_value(value)});
    }
    return jobs;
  }

  TrainedRun own_run(const Run& run, SeenPolicy seen) {
    const auto settings = settings_of(run);
    return {.world = solved(run.world, *settings),
            .settings = settings,
            .privacy_unit = std::isinf(run.arm.epsilon) ? "none" : run.arm.trainer->privacy_unit,
            .sigma = kUndefined,
            .seen = std::move(seen),
            .is_own = true};
  }

  TrainedRun played_own_run(const Run& run, SeenPolicy seen, const Workers& workers) {
    TrainedRun own = own_run(run, std::move(seen));
    warn_once(*own.world, workers.context);
    // The kernel that plays episodes takes one action for each state.
    if (own.seen.policy.empty() || !own.seen.probabilities.empty()) return own;
    const Key key = run_key(run.seed, *own.world, run.arm.name(), run.arm.epsilon);
    own.test_return = play_policy(workers.backend, *own.world, *own.settings, key, own.seen.policy);
    return own;
  }

  void check_attacks() const {
    const Json& names = study().settings.at("attacks");
    const bool any_has = std::any_of(arms_.begin(), arms_.end(), [](const Arm& arm) {
      return arm.method == nullptr || family_of(*arm.method).has_q_values;
    });
    if (!any_has && std::count(names.begin(), names.end(), "q-values") > 0) {
      throw InputError(study().settings.place({"attacks"}),
                       "the attack q-values needs a method that has them, and PPO has none");
    }
  }

  Run decode(std::size_t number) const {
    const Task& task = tasks_[number / seeds_.size()];
    return {seeds_[number % seeds_.size()].get<std::int64_t>(), arms_[task.arm], task.point,
            task.world};
  }

  std::shared_ptr<const Settings> settings_of(const Run& run) const {
    return in_worlds_.get({run.world, run.point}, [&] {
      return settings_in_world(*settings_at(run.point), sources_[run.world].name());
    });
  }

  std::shared_ptr<const FiniteWorld> solved(std::size_t world, const Settings& settings) {
    const WorldRules rules = world_rules(settings);
    return worlds_.get({world, rules}, [&] { return FiniteWorld(sources_[world], rules); });
  }

  void warn_once(const FiniteWorld& world, const Context& context) {
    warned_.get(world.source.name(), [&] {
      for (const std::string& warning : world.warnings()) notify(context, warning);
      return true;
    });
  }

  Training plan(const Run& run) {
    Settings settings = *settings_of(run);
    auto world = solved(run.world, settings);
    return plan_training(std::move(world), *run.arm.method, std::move(settings), run.arm.epsilon,
                         run.seed, "epsilons");
  }

  // As many operations as training does in the time of the evaluation and the attacks.
  double host_work(const WorldSource& source) const {
    const auto attacks = static_cast<double>(study().settings.at("attacks").size());
    return 1e7 + 3e4 * source.states() * source.states() * attacks;
  }

  std::vector<WorldSource> sources_;
  std::vector<Trainer> trainers_;
  const Json& seeds_;
  std::vector<Arm> arms_;
  std::vector<Task> tasks_;
  std::string fallback_;
  std::set<std::string> fallen_back_;  // The arms that it concerns.
  Memo<std::pair<std::size_t, WorldRules>, FiniteWorld> worlds_{32};
  mutable Memo<std::pair<std::size_t, std::size_t>, Settings> in_worlds_{64};
  Memo<std::string, bool> warned_{SIZE_MAX};
};

}  // namespace

std::unique_ptr<Experiment> make_reward_experiment(Study study, OwnParts own,
                                                   const StopToken& stop) {
  std::vector<WorldSource> sources = load_worlds(study, own.worlds);
  return std::make_unique<RewardExperiment>(std::move(study), std::move(sources),
                                            std::move(own.trainers), stop);
}

std::unique_ptr<Experiment> restore_reward_experiment(Study study, const Json& axes,
                                                      const std::filesystem::path& folder,
                                                      const StopToken& stop) {
  return std::make_unique<RewardExperiment>(std::move(study), restore_worlds(axes, folder),
                                            restore_trainers(axes), stop);
}

}  // namespace tacit
