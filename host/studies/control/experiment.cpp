#include "host/studies/control/experiment.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/scored_runs.h"
#include "host/studies/control/user_privacy.h"

namespace tacit {
namespace {

// Whether a setting can change a run of this learner.
bool bears_on(const std::string& key, const Method& method) {
  if (key == "delta" || key == "actor_critic.noise_correlation") return method.has_epsilon();
  return std::ranges::none_of(control_learners(), [&](const ControlLearner& other) {
    return other.learner != method.learner && key.starts_with(other.settings);
  });
}

class ControlExperiment final : public ScoredExperiment {
 public:
  ControlExperiment(Study given, std::vector<ControlWorld> given_worlds,
                    std::vector<Trainer> given_trainers)
      : ScoredExperiment(std::move(given), std::move(given_worlds), std::move(given_trainers)) {
    const std::vector<MethodArm> contenders = contenders_of(study(), trainers());
    count_runs(study(), {worlds().size(), contenders.size(), study().grid_points()});
    for (const ControlWorld& world : worlds()) {
      for (const MethodArm& contender : contenders) {
        for (const MethodArm& arm : arms_of(contender, study(), changes({contender, &world})))
          arms_.push_back({arm, &world});
        count_runs(study(), {arms_.size(), seeds().size()});
      }
    }
  }

  void check(const Context& context) const override {
    std::set<const ControlWorld*> unscaled_worlds;
    for (std::size_t number = 0; number < runs(); number += seeds().size()) {
      context.stop.throw_if_requested();
      const ControlRun run = decode(number);
      if (run.method == nullptr) {
        static_cast<void>(run.env());  // It checks the parameters.
        continue;
      }
      check_run(run);
      if (learner_of(*run.method).privacy.lacks_scales(run)) unscaled_worlds.insert(run.world);
    }
    for (const ControlWorld* world : unscaled_worlds) notify(context, scales_notice(*world));
  }

  std::size_t runs() const override { return arms_.size() * seeds().size(); }

  Json coordinates(std::size_t number) const override {
    const Arm& arm = arm_of(number);
    Json cells = {{"env", arm.world->name()},
                  {"method", arm.name()},
                  {"epsilon", json_number(arm.epsilon)},
                  {"seed", seed_of(number)}};
    cells.update(study().grid_cells(arm.point, changes(arm)));
    return cells;
  }

  double work(std::size_t number) const override { return cost_of(number).work; }
  Footprint footprint(std::size_t number) override {
    const LearnerCost cost = cost_of(number);
    return {cost.memory_bytes, 600 + 80.0 * kCurvePoints, cost.weights};
  }

  void execute_built_in(const RunNumbers& numbers, const Workers& workers,
                        const Finish& finish) override {
    FaultNotices notices;
    const auto train = [&](RunWave& wave) {
      std::vector<ControlRun> runs;
      for (const std::size_t number : wave.runs) runs.push_back(decode(number));
      const std::vector<ControlOutcome> outcomes =
          run_control(runs, workers.backend, wave.on_progress);
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const ControlWorld& world = *runs[i].world;
        notices.tell(world, outcomes[i], workers.context);
        const Json cells = own_cells(runs[i], cost_of(wave.runs[i]).users, outcomes[i]);
        finish(wave.runs[i], record_of(world, outcomes[i], cells));
      }
    };
    const auto share_kernels = [&](std::size_t run, std::size_t other) {
      return arm_of(run).world->code() == arm_of(other).world->code() &&
             arm_of(run).method->learner == arm_of(other).method->learner;
    };
    run_stages({{numbers, train, [&](std::size_t run) { return work(run); }, share_kernels}},
               workers);
  }

  StudyTables tables() const override {
    std::vector<std::string> all = {"env",           "method", "epsilon", "privacy_unit",
                                    "sigma",         "seed",   "status",  "return",
                                    "random_return", "steps",  "users"};
    for (const ControlWorld& world : worlds()) {
      for (const std::string& column : world.measure_columns()) {
        if (std::count(all.begin(), all.end(), column) == 0) all.push_back(column);
      }
    }
    return {
        all,
        {curve_columns()},
        {{"env", "method", "epsilon", "privacy_unit"},
         {},
         {"return", "random_return"},
         std::string("The return is that of the greedy policy, and random_return that of random "
                     "play. Failed runs are counted, and enter no mean.\nUnit user: ") +
             kUserUnit + "\n" + claims_in_words(trainers()) + kSeededNote}};
  }

 private:
  struct Arm : MethodArm {
    const ControlWorld* world;
  };

  Study::Changes changes(const Arm& arm) const {
    return [this, arm](const std::string& key) {
      if (is_parameter_key(key)) return arm.world->has_parameter(parameter_in(key));
      if (arm.method == nullptr) return changes_scored_trainer(key, *arm.trainer, study());
      return !study().is_trainers_key(key) && bears_on(key, *arm.method);
    };
  }

  const MethodArm& method_of(std::size_t number) const override { return arm_of(number); }
  const ControlWorld* world_of(std::size_t number) const override { return arm_of(number).world; }

  // Random play is that of the methods, so every row of a seed has the same chance level.
  void add_cells(Json& row, std::size_t number, const Json& score,
                 const Workers& workers) override {
    const ControlRun run = decode(number);
    const Games random = run.world->run<ControlRollout>(
        workers.backend, {random_games(*run.world, run.env(kHeldOutRows), run.seed)},
        stop_check(workers.context))[0];
    row.update({{"random_return", random.fault ? Json() : json_number(random.reward)},
                {"steps", score.at("steps")}});
    if (!score.contains("measures")) return;
    const std::vector<std::string> columns = run.world->measure_columns();
    for (std::size_t i = 0; i < columns.size(); ++i)
      row[columns[i]] = json_number(to_double(score["measures"].at(i)));
  }

  const Arm& arm_of(std::size_t number) const { return arms_[number / seeds().size()]; }

  ControlRun decode(std::size_t number) const {
    const Arm& arm = arm_of(number);
    return {arm.world, arm.method, settings_at(arm.point), arm.epsilon, seed_of(number)};
  }

  LearnerCost cost_of(std::size_t number) const {
    if (arm_of(number).method == nullptr) return {};
    return *costs_.get(number / seeds().size(), [&] { return run_cost(decode(number)); });
  }

  static Json own_cells(const ControlRun& run, int users, const ControlOutcome& outcome) {
    return {{"privacy_unit", user_privacy_unit(*run.method, run.epsilon)},
            {"sigma", learner_of(*run.method).privacy.sigma(run)},
            {"steps", outcome.steps},
            {"users", users > 0 ? Json(users) : Json()}};
  }

  std::vector<Arm> arms_;
  mutable Memo<std::size_t, LearnerCost> costs_{4096};
};

}  // namespace

std::unique_ptr<SimulatorExperiment> make_control_experiment(Study study,
                                                             std::vector<ControlWorld> worlds,
                                                             std::vector<Trainer> trainers) {
  return std::make_unique<ControlExperiment>(std::move(study), std::move(worlds),
                                             std::move(trainers));
}

}  // namespace tacit
