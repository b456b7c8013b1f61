#include "host/reward/experiment.h"

#include <cmath>
#include <set>

#include "host/input/error.h"
#include "host/input/maps.h"
#include "host/reward/training.h"
#include "host/schedule/scheduler.h"
#include "irl/chance.h"

namespace tacit {
namespace {

std::vector<LakeMap> maps_of(const Study& study) {
  const std::string place = study.settings.place({"maps"});
  std::vector<LakeMap> maps;
  std::set<std::string> names;
  for (const Json& source : study.settings.at("maps")) {
    for (LakeMap& map : load_maps(source.get<std::string>(), study.base, place)) {
      if (!names.insert(map.name).second) {
        throw InputError(
            place, "two maps are named '" + map.name + "', and their rows could not be told apart");
      }
      maps.push_back(std::move(map));
    }
  }
  return maps;
}

// A row per attack. The policy and the recovered rewards are kept beside the rows.
Json attack_run(const Training& run, const Played& played) {
  const World& world = *run.world;
  Json cells = training_cells(run, played);
  cells["size"] = world.map.size();
  Json rows = Json::array();
  Json rewards = Json::object();
  for (const Json& name : run.settings.at("attacks")) {
    Json& row = rows.emplace_back(cells);
    row["attack"] = name;
    if (played.trained.diverged) continue;
    const Attack& attack = find_named(attacks(), name.get<std::string>(), "attack", "attacks");
    const AttackOptions options{run.settings.real("attack.l1_weight")};
    const Recovery recovery = attack.run(world.mdp, played.trained.policy, options);
    row.update(leak_cells(world, recovery));
    if (recovery.failed()) {
      row["status"] = "attack-failed";
      continue;
    }
    rewards[std::string(attack.name)] = recovery.reward;
    if (row["correlation"].is_null()) continue;
    row["chance_correlation"] = json_number(chance_level(
        world.shuffled_scores(attack, options, run.settings.integer("attack.shuffles"), 1)));
  }
  if (rows.empty()) rows.push_back(cells);
  return {{"rows", rows},
          {"policy", played.trained.diverged ? Json() : Json(played.trained.policy)},
          {"recovered_rewards", rewards}};
}

class RewardExperiment final : public Experiment {
 public:
  explicit RewardExperiment(Study given)
      : Experiment(std::move(given)),
        maps_(maps_of(study())),
        seeds_(study().settings.at("seeds")) {
    for (const Json& name : study().settings.at("methods")) {
      const Method& method = find_named(methods(), name.get<std::string>(), "method", "methods");
      if (!method.is_private()) arms_.push_back({&method, HUGE_VAL});
      for (const Json& epsilon : study().settings.at("epsilons")) {
        if (method.is_private()) arms_.push_back({&method, to_double(epsilon)});
      }
    }
    runs_ = count_runs(study(), {maps_.size(), study().grid_points(), arms_.size(), seeds_.size()});
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      const Settings settings = study().settings_at(point);
      for (const Arm& arm : arms_) {
        throw_if_interrupted();
        noise_level(*arm.method, settings, arm.epsilon, settings.place({"epsilons"}));
      }
    }
  }

  std::size_t runs() const override { return runs_; }

  Json coordinates(std::size_t number) const override {
    const Run run = decode(number);
    Json cells = {{"map", maps_[run.map].name},
                  {"method", run.arm.method->name},
                  {"epsilon", json_number(run.arm.epsilon)},
                  {"seed", run.seed}};
    cells.update(study().grid_values(run.point));
    return cells;
  }

  double work(std::size_t number) const override {
    const Run run = decode(number);
    const int states = static_cast<int>(maps_[run.map].tiles.size());
    return training_work(*run.arm.method, study().settings_at(run.point), states) +
           host_work(states);
  }

  void execute(std::span<const std::size_t> numbers, const Workers& workers,
               const Finish& finish) override {
    const auto train_wave = [&](std::size_t begin, std::size_t end) {
      std::vector<Training> trainings;
      for (std::size_t i = begin; i < end; ++i) trainings.push_back(plan(decode(numbers[i])));
      std::vector<Played> played = train_and_play(workers.backend, trainings, workers.progress);
      std::vector<HostWork> attacks;
      for (std::size_t i = 0; i < trainings.size(); ++i) {
        attacks.emplace_back([&, number = numbers[begin + i], training = std::move(trainings[i]),
                              result = std::move(played[i])] {
          finish(number, attack_run(training, result));
          workers.progress.advance(host_work(training.world->mdp.states()));
        });
      }
      return attacks;
    };
    run_waves(numbers.size(), workers.backend.wave_size(), workers.threads, train_wave);
  }

  std::vector<std::string> columns() const override {
    return {"map",
            "size",
            "method",
            "epsilon",
            "privacy_unit",
            "sigma",
            "seed",
            "status",
            "return",
            "test_return",
            "normalized_return",
            "optimal_actions",
            "attack",
            "degenerate",
            "l1",
            "l2",
            "linf",
            "sign_changes",
            "correlation",
            "starc",
            "chance_correlation"};
  }

  SummaryPlan summary_plan() const override {
    return {{"size", "method", "epsilon", "privacy_unit", "attack"},
            {"degenerate"},
            {"normalized_return", "optimal_actions", "correlation", "chance_correlation"},
            "Cost: normalized_return is 0 for random play and 1 for the optimum.\n"
            "Leak: the correlation of the recovered reward with the true one, beside its chance "
            "level.\n"
            "Failed runs and degenerate attacks are counted, and enter no mean of a leak.\n"
            "Unit transition: " +
                explain_unit("transition") + "\n"};
  }

  Json resolved_axes() const override {
    Json maps = Json::array();
    for (const LakeMap& map : maps_) {
      Json rows = Json::array();
      for (std::size_t first = 0; first < map.tiles.size(); first += map.width) {
        rows.push_back(map.tiles.substr(first, map.width));
      }
      maps.push_back({{"name", map.name}, {"rows", rows}});
    }
    return {{"maps", maps}};
  }

 private:
  struct Arm {
    const Method* method;
    double epsilon;
  };

  struct Run {
    std::int64_t seed;
    Arm arm;
    std::size_t point;
    std::size_t map;
  };

  Run decode(std::size_t number) const {
    Odometer place(number);
    return {seeds_[place.next(seeds_.size())].get<std::int64_t>(), arms_[place.next(arms_.size())],
            place.next(study().grid_points()), place.next(maps_.size())};
  }

  Training plan(const Run& run) {
    Settings settings = study().settings_at(run.point);
    const LakeRules rules = lake_rules(settings);
    auto world = worlds_.get({run.map, rules}, [&] { return World(maps_[run.map], rules); });
    return plan_training(std::move(world), *run.arm.method, std::move(settings), run.arm.epsilon,
                         run.seed, "epsilons");
  }

  // As many operations as training does in the time of the evaluation and the attacks.
  double host_work(int states) const {
    return 1e7 + 6e4 * states * states * static_cast<double>(study().settings.at("attacks").size());
  }

  std::vector<LakeMap> maps_;
  const Json& seeds_;
  std::vector<Arm> arms_;
  std::size_t runs_ = 0;
  Memo<std::pair<std::size_t, LakeRules>, World> worlds_{64};
};

}  // namespace

std::unique_ptr<Experiment> make_reward_experiment(Study study) {
  return std::make_unique<RewardExperiment>(std::move(study));
}

}  // namespace tacit
