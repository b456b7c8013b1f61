#include "host/reward/experiment.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/parallel.h"
#include "host/reward/guarantee.h"
#include "host/reward/leak.h"
#include "host/reward/training.h"
#include "host/reward/world_list.h"

namespace tacit {
namespace {

// The cells that describe a run's privacy, status and utility.
Json training_cells(const Training& run, const Played& played) {
  Json cells = {{"privacy_unit", privacy_unit(*run.method, run.settings, run.epsilon)},
                {"sigma", run.sigma},
                {"status", played.trained.diverged ? "diverged" : "ok"},
                {"optimal_return", json_number(run.world->optimal_return)},
                {"random_return", json_number(run.world->random_return)}};
  if (played.trained.diverged) return cells;
  const Utility utility =
      run.world->utility(played.trained.policy, run.settings.real("evaluation.tolerance"));
  cells.update({{"return", json_number(utility.expected_return)},
                {"normalized_return", json_number(utility.normalized_return)},
                {"optimal_actions", utility.optimal_actions},
                {"test_return", json_number(played.test_return)}});
  return cells;
}

// A row per attack. The policy and the recovered rewards are kept beside the rows.
FinishedRun attack_run(const Training& run, const Played& played, const StopToken& stop) {
  const FiniteWorld& world = *run.world;
  const Trained& trained = played.trained;
  Json cells = training_cells(run, played);
  cells["size"] = world.source.size();
  Json rows = Json::array();
  Json rewards = Json::object();
  Json action_rewards = Json::object();
  for (const Json& name : run.settings.at("attacks")) {
    Json& row = rows.emplace_back(cells);
    row["attack"] = name;
    if (trained.diverged) continue;
    const Attack& attack = find_named(attacks(), name.get<std::string>(), "attack", "attacks");
    if (attack.sees == Attack::Sees::kQValues && trained.q_values.empty()) {
      row["status"] = kNotApplicable;
      continue;
    }
    const Leak leak = measure_leak(world, attack, {trained.policy, {}, trained.q_values},
                                   run.settings, {.threads = 1, .stop = stop});
    row["degenerate"] = leak.recovery->failed() ? Json() : Json(leak.recovery->degenerate());
    row.update(leak_cells(leak.found, leak.chance));
    if (leak.recovery->failed()) {
      row["status"] = "attack-failed";
    } else {
      rewards[std::string(attack.name)] = leak.recovery->reward;
      if (world.paid_per == RewardForm::kPerAction)
        action_rewards[std::string(attack.name)] = leak.recovery->action_rewards;
    }
  }
  if (rows.empty()) rows.push_back(cells);
  if (trained.diverged)
    return {{{"rows", rows}, {"policy", nullptr}, {"recovered_rewards", rewards}}};
  Json record = {{"rows", rows}, {"policy", trained.policy}, {"recovered_rewards", rewards}};
  if (!action_rewards.empty()) record["recovered_action_rewards"] = action_rewards;
  return {record, trained.weights};
}

class RewardExperiment final : public Experiment {
 public:
  RewardExperiment(Study given, std::vector<WorldSource> sources, const StopToken& stop)
      : Experiment(std::move(given)),
        sources_(std::move(sources)),
        seeds_(study().settings.at("seeds")) {
    for (const Json& name : study().settings.at("methods")) {
      const Method& method = find_named(methods(), name.get<std::string>(), "method", "methods");
      if (!method.has_epsilon()) arms_.push_back({&method, HUGE_VAL});
      for (const Json& epsilon : study().settings.at("epsilons")) {
        if (method.has_epsilon()) arms_.push_back({&method, to_double(epsilon)});
      }
    }
    check_attacks();
    runs_ =
        count_runs(study(), {sources_.size(), study().grid_points(), arms_.size(), seeds_.size()});
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      const Settings settings = study().settings_at(point);
      check_weights(sources_, settings);
      // Only planning shows whether there is an optimum, and only weights can make a reward too
      // large.
      for (std::size_t world = 0; world < sources_.size(); ++world) {
        stop.throw_if_requested();
        if (settings.real("discount") == 1 || !sources_[world].parts().empty())
          solved(world, settings);
      }
      for (const Arm& arm : arms_) {
        stop.throw_if_requested();
        noise_multiplier(*arm.method, settings, arm.epsilon, settings.place({"epsilons"}));
      }
    }
  }

  std::size_t runs() const override { return runs_; }

  Json coordinates(std::size_t number) const override {
    const Run run = decode(number);
    Json cells = {{"map", sources_[run.world].name()},
                  {"method", run.arm.method->name},
                  {"epsilon", json_number(run.arm.epsilon)},
                  {"seed", run.seed}};
    cells.update(study().grid_values(run.point));
    return cells;
  }

  double work(std::size_t number) const override {
    const Run run = decode(number);
    const WorldSource& source = sources_[run.world];
    return training_work(*run.arm.method, *settings_at(run.point), source) + host_work(source);
  }

  Footprint footprint(std::size_t number) override {
    const Training run = plan(decode(number));
    const Mdp& mdp = run.world->mdp;
    const Family& family = family_of(*run.method);
    const Cost cost = family.cost(*run.method, run.settings, mdp.states(), mdp.actions());
    const double attacks =
        std::max<double>(1, static_cast<double>(run.settings.at("attacks").size()));
    const double recovered =
        mdp.states() * (run.world->paid_per == RewardForm::kPerAction ? 1.0 + mdp.actions() : 1.0);
    return {static_cast<double>(family.memory(run)),
            150 + 2.0 * mdp.states() + attacks * (900 + 17.0 * recovered), cost.weights};
  }

  std::size_t alike_runs() const override { return seeds_.size(); }

  void execute(std::span<const std::size_t> numbers, const Workers& workers,
               const Finish& finish) override {
    const auto train_wave = [&](std::size_t begin, std::size_t end) {
      std::vector<Training> trainings;
      for (std::size_t i = begin; i < end; ++i) trainings.push_back(plan(decode(numbers[i])));
      for (const Training& training : trainings) warn_once(*training.world, workers.context);
      std::vector<Played> played = train_and_play(workers.backend, trainings, workers.progress);
      std::vector<HostWork> attacks;
      for (std::size_t i = 0; i < trainings.size(); ++i) {
        attacks.emplace_back([&, number = numbers[begin + i], training = std::move(trainings[i]),
                              result = std::move(played[i])] {
          finish(number, attack_run(training, result, workers.context.stop));
          workers.progress.advance(host_work(training.world->source));
        });
      }
      return attacks;
    };
    run_waves(numbers.size(), workers.backend.wave_size(), thread_count(workers.context),
              train_wave);
  }

  std::vector<std::string> columns() const override {
    // clang-format off
    return {"map", "size", "method", "epsilon", "privacy_unit", "sigma", "seed", "status",
            "return", "test_return", "normalized_return", "optimal_actions",
            "attack", "degenerate", "l1", "l2", "linf", "sign_changes", "correlation", "starc",
            "chance_correlation", "chance_l1", "chance_l2", "chance_linf", "chance_sign_changes",
            "chance_starc"};
    // clang-format on
  }
  std::vector<std::string> last_columns() const override {
    return {"optimal_return", "random_return"};
  }

  SummaryPlan summary_plan() const override {
    std::string legend =
        "Cost: the return, beside the optimal one. Normalised, it is 0 for random play and 1 for "
        "the optimum.\n"
        "Leak: the correlation of the recovered reward with the true one, beside its chance "
        "level.\n"
        "Failed runs and degenerate attacks are counted, and enter no mean of a leak.\n";
    for (const char* unit : {"reward", "transition", "none"}) {
      legend += std::string("Unit ") + unit + ": " + explain_unit(unit) + "\n";
    }
    return {{"size", "method", "epsilon", "privacy_unit", "attack"},
            {"degenerate"},
            {"return", "optimal_return", "normalized_return", "optimal_actions", "correlation",
             "chance_correlation"},
            legend + kSeededWarning};
  }

  Json resolved_axes() const override { return describe_worlds(sources_); }
  Files inputs() const override { return world_files(sources_); }

 private:
  struct Arm {
    const Method* method;
    double epsilon;
  };

  struct Run {
    std::int64_t seed;
    Arm arm;
    std::size_t point;
    std::size_t world;
  };

  void check_attacks() const {
    const Json& names = study().settings.at("attacks");
    const bool any_has = std::any_of(arms_.begin(), arms_.end(), [](const Arm& arm) {
      return family_of(*arm.method).has_q_values;
    });
    if (!any_has && std::count(names.begin(), names.end(), "q-values") > 0) {
      throw InputError(study().settings.place({"attacks"}),
                       "the attack q-values needs a method that has them, and PPO has none");
    }
  }

  Run decode(std::size_t number) const {
    Odometer place(number);
    return {seeds_[place.next(seeds_.size())].get<std::int64_t>(), arms_[place.next(arms_.size())],
            place.next(study().grid_points()), place.next(sources_.size())};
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
    Settings settings = *settings_at(run.point);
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
  const Json& seeds_;
  std::vector<Arm> arms_;
  std::size_t runs_ = 0;
  Memo<std::pair<std::size_t, WorldRules>, FiniteWorld> worlds_{32};
  Memo<std::string, bool> warned_{SIZE_MAX};
};

}  // namespace

std::unique_ptr<Experiment> make_reward_experiment(Study study, const StopToken& stop) {
  std::vector<WorldSource> sources = load_worlds(study);
  return std::make_unique<RewardExperiment>(std::move(study), std::move(sources), stop);
}

std::unique_ptr<Experiment> restore_reward_experiment(Study study, const Json& axes,
                                                      const std::filesystem::path& folder,
                                                      const StopToken& stop) {
  return std::make_unique<RewardExperiment>(std::move(study), restore_worlds(axes, folder), stop);
}

}  // namespace tacit
