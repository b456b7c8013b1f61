#include "host/studies/control/experiment.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/parallel.h"
#include "host/base/text.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/user_privacy.h"

namespace tacit {
namespace {

// Whether a setting can change a run of this learner in this world.
bool bears_on(const std::string& key, const ControlWorld& world, const Method& method) {
  if (key.starts_with("env.")) return world.has_parameter(key.substr(key.find('.') + 1));
  if (key.starts_with("dqn.")) return method.learner == Learner::kDqn;
  if (key.starts_with("ppo.")) return method.learner == Learner::kPpo;
  if (key == "delta" || key == "actor_critic.noise_correlation") return method.has_epsilon();
  return !key.starts_with("actor_critic.") || method.learner == Learner::kActorCritic;
}

class ControlExperiment final : public Experiment {
 public:
  ControlExperiment(Study given, std::vector<ControlWorld> worlds)
      : Experiment(std::move(given)),
        worlds_(std::move(worlds)),
        seeds_(study().settings.at("seeds")) {
    const Json& names = study().settings.at("methods");
    study().settings.require(!names.empty(), {"methods"}, "methods is empty");
    count_runs(study(), {worlds_.size(), names.size(), study().grid_points()});
    for (const ControlWorld& world : worlds_) {
      for (const Json& name : names)
        add_arms(world,
                 find_named(control_methods(), name.get<std::string>(), "method", "methods"));
    }
  }

  // For worlds that can be run.
  void check(const Context& context) const {
    check_parameter_keys(study(), worlds_);
    std::set<const ControlWorld*> unscaled_worlds;
    for (std::size_t number = 0; number < runs(); number += seeds_.size()) {
      context.stop.throw_if_requested();
      const ControlRun run = decode(number);
      check_run(run);
      if (lacks_scales(run)) unscaled_worlds.insert(run.world);
    }
    for (const ControlWorld* world : unscaled_worlds) notify(context, scales_notice(*world));
  }

  std::size_t runs() const override { return arms_.size() * seeds_.size(); }

  Json coordinates(std::size_t number) const override {
    const Arm& arm = arms_[number / seeds_.size()];
    Json cells = {{"env", arm.world->name()},
                  {"method", arm.method->name},
                  {"epsilon", json_number(arm.epsilon)},
                  {"seed", seeds_[number % seeds_.size()]}};
    const Json values = study().grid_values(arm.point);
    for (const auto& item : values.items())
      cells[item.key()] = bears_on(item.key(), *arm.world, *arm.method) ? item.value() : Json();
    return cells;
  }

  double work(std::size_t number) const override {
    return *work_.get(number / seeds_.size(), [&] { return control_work(decode(number)); });
  }
  Footprint footprint(std::size_t number) override { return control_footprint(decode(number)); }
  std::size_t alike_runs() const override { return seeds_.size(); }

  void execute(std::span<const std::size_t> numbers, const Workers& workers,
               const Finish& finish) override {
    const auto waves = waves_of(numbers, workers.backend.wave_size());
    FaultNotices notices;
    run_parallel(waves.size(), workers.wave_threads(), [&](std::size_t index) {
      const std::vector<std::size_t>& wave = waves[index];
      std::vector<ControlRun> runs;
      double mean_work = 0;
      for (const std::size_t number : wave) {
        runs.push_back(decode(number));
        mean_work += work(number) / static_cast<double>(wave.size());
      }
      const std::vector<ControlOutcome> outcomes = run_control(
          runs, workers.backend, [&](double done) { workers.progress.advance(done * mean_work); });
      for (std::size_t i = 0; i < runs.size(); ++i) {
        notices.tell(*runs[i].world, outcomes[i], workers.context);
        finish(wave[i], record_of(*runs[i].world, outcomes[i], own_cells(runs[i], outcomes[i])));
      }
    });
  }

  std::vector<std::string> columns() const override {
    std::vector<std::string> all = {"env",           "method", "epsilon", "privacy_unit",
                                    "sigma",         "seed",   "status",  "return",
                                    "random_return", "steps",  "users"};
    for (const ControlWorld& world : worlds_) {
      for (const std::string& column : world.measure_columns()) {
        if (std::count(all.begin(), all.end(), column) == 0) all.push_back(column);
      }
    }
    return all;
  }

  std::vector<SideTable> side_tables() const override { return {curve_columns()}; }

  SummaryPlan summary_plan() const override {
    return {{"env", "method", "epsilon", "privacy_unit"},
            {},
            {"return", "random_return"},
            std::string("The return is that of the greedy policy, and random_return that of random "
                        "play. Failed runs are counted, and enter no mean.\nUnit user: ") +
                kUserUnit + "\n" + kSeededNote};
  }

  Json resolved_axes() const override {
    Json described = Json::array();
    for (const ControlWorld& world : worlds_) described.push_back(world.describe());
    return {{"envs", described}};
  }

  std::string world_compiler(const Backend& backend) const override {
    for (const ControlWorld& world : worlds_) {
      if (world.code() != nullptr) return world.compiler(backend);
    }
    return {};
  }

  Files inputs() const override {
    Files all;
    for (const ControlWorld& world : worlds_) {
      for (File& file : world.files()) all.push_back(std::move(file));
    }
    return all;
  }

 private:
  // The runs that differ by their seed alone.
  struct Arm {
    const ControlWorld* world;
    const Method* method;
    double epsilon;
    std::size_t point;
  };

  // A run is made once, and not for each value of an axis that cannot change it.
  void add_arms(const ControlWorld& world, const Method& method) {
    const Json epsilons =
        method.has_epsilon() ? study().settings.at("epsilons") : Json::array({"inf"});
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      const Json values = study().grid_values(point);
      const auto repeats = [&](const GridAxis& axis) {
        return values[axis.name] != axis.values[0] && !bears_on(axis.name, world, method);
      };
      if (std::any_of(study().grid.begin(), study().grid.end(), repeats)) continue;
      count_runs(study(), {arms_.size() + epsilons.size(), seeds_.size()});
      for (const Json& epsilon : epsilons)
        arms_.push_back({&world, &method, to_double(epsilon), point});
    }
  }

  ControlRun decode(std::size_t number) const {
    const Arm& arm = arms_[number / seeds_.size()];
    return {arm.world, arm.method, settings_at(arm.point), arm.epsilon,
            seeds_[number % seeds_.size()].get<std::int64_t>()};
  }

  // A wave holds the runs of one kernel.
  std::vector<std::vector<std::size_t>> waves_of(std::span<const std::size_t> numbers,
                                                 std::size_t size) const {
    std::vector<std::vector<std::size_t>> waves;
    std::map<std::pair<const void*, Learner>, std::size_t> open;
    for (const std::size_t number : numbers) {
      const Arm& arm = arms_[number / seeds_.size()];
      std::size_t& wave =
          open.try_emplace({arm.world->code(), arm.method->learner}, waves.size()).first->second;
      if (wave == waves.size() || waves[wave].size() == size) {
        wave = waves.size();
        waves.emplace_back();
      }
      waves[wave].push_back(number);
    }
    return waves;
  }

  static Json own_cells(const ControlRun& run, const ControlOutcome& outcome) {
    const bool has_users = run.method->learner == Learner::kActorCritic;
    return {{"privacy_unit", user_privacy_unit(*run.method, run.epsilon)},
            {"sigma", user_sigma(run)},
            {"steps", outcome.steps},
            {"users", has_users ? run.settings->at("actor_critic.users") : Json()}};
  }

  std::vector<ControlWorld> worlds_;
  const Json& seeds_;
  std::vector<Arm> arms_;
  mutable Memo<std::size_t, double> work_{4096};
};

}  // namespace

std::unique_ptr<Experiment> make_control_experiment(Study study, const Context& context) {
  const std::string place = study.settings.place({"envs"});
  std::vector<ControlWorld> worlds;
  std::set<std::string> names;
  for (const Json& source : study.settings.at("envs")) {
    const ControlWorld& world =
        worlds.emplace_back(source.get<std::string>(), study.base_of("envs"), place, context);
    if (names.insert(world.name()).second) continue;
    throw InputError(place, "two worlds are named " + quote(world.name()) +
                                ", and their rows could not be told apart");
  }
  auto experiment = std::make_unique<ControlExperiment>(std::move(study), std::move(worlds));
  experiment->check(context);
  return experiment;
}

std::unique_ptr<Experiment> restore_control_experiment(Study study, const Json& axes,
                                                       const std::filesystem::path& folder) {
  std::vector<ControlWorld> worlds;
  for (const Json& described : axes.value("envs", Json::array()))
    worlds.emplace_back(described, folder);
  if (worlds.empty()) throw InputError(folder / "manifest.json", "it lists no world");
  return std::make_unique<ControlExperiment>(std::move(study), std::move(worlds));
}

}  // namespace tacit
