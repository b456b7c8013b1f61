#include "bench/workloads.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"
#include "host/base/error.h"
#include "host/studies/control/runs.h"
#include "host/studies/identity/agents.h"
#include "host/studies/reward/training.h"
#include "host/sweep/settings/study_file.h"
#include "kernels/dense/car_kernels.h"
#include "kernels/fma_peak.h"
#include "kernels/tabular/steps.h"
#include "verbs/world.h"

namespace tacit {
namespace {

constexpr int kRandomPlaySteps = 32;
// The float arithmetic in a step, noise included. Philox's integer work, the larger part, is not.
constexpr double kCarStepFlops = 75;
constexpr double kLakeStepFlops = 1;

// make(seed) gives each task.
template <class Kernel, class Make>
auto runner(const Make& make) {
  return [make](Backend& backend, int first_seed, int count, const OnProgress& on_progress) {
    std::vector<typename Kernel::Task> tasks;
    tasks.reserve(count);
    for (int i = 0; i < count; ++i) tasks.push_back(make(first_seed + i));
    backend.run<Kernel>(tasks, on_progress);
  };
}

Workload car_learner(const AgentSettings<PaperCar>& agent, double flops, double steps_per_car,
                     const decltype(Workload::run)& run) {
  return {"",
          true,
          1.0 * agent.updates,
          steps_per_car * agent.envs * agent.steps(),
          flops * agent.updates,
          run};
}

double pass_flops(const Mlp& net) { return 4 * net.forward_products() + 2 * net.delta_products(); }

Workload counts_of(const ControlDqn::Settings& settings) {
  const auto& agent = settings.agent;
  const double forward = 2 * agent.net.forward_products();
  return {"",
          true,
          1.0 * agent.updates,
          1.0 * agent.envs * agent.steps(),
          agent.updates * (agent.batch * (pass_flops(agent.net) + forward) + agent.envs * forward),
          {}};
}

Workload counts_of(const ControlPpo::Settings& ppo) {
  const double steps = 1.0 * ppo.rounds * ppo.transitions();
  double flops = 0;
  for (const Mlp& net : ppo.pair.nets)
    flops += steps * (ppo.epochs * pass_flops(net) + 2 * net.forward_products());
  return {"", true, 1.0 * ppo.rounds * ppo.updates_per_round(), steps, flops, {}};
}

Workload car_dqn(const BenchFlags& flags) {
  const Settings settings = settings_for(StudyKind::kIdentity, flags);
  const CarTraining shape = reference_training(settings, 0);
  return car_learner(shape.agent, update_flops(shape), 1, runner<CarDqn>([=](int seed) {
                       return CarDqn::Task{reference_training(settings, seed)};
                     }));
}

// A's policy does not change the time, so a brief training or a blank grid stands in for it.
struct StandIn {
  std::vector<float> net;
  std::vector<std::int32_t> grid;

  explicit StandIn(const Settings& settings, PolicyKind kind) {
    CarDqn::Settings brief = reference_training(settings, 0);
    brief.agent.updates = 1;
    if (kind == PolicyKind::kNet) net = make_cpu_backend()->run<CarDqn>({{brief}})[0].agent;
    if (kind == PolicyKind::kTable) grid.resize(car::grid::kPolicyWords);
  }

  FrozenPolicy policy() const { return {net, grid}; }
};

template <class Kernel>
Workload car_hider(const BenchFlags& flags, const Hider& hider) {
  const Settings settings = settings_for(StudyKind::kIdentity, flags);
  const CarTraining shape = hider_training(settings, hider, 0);
  return car_learner(shape.agent, update_flops(shape), hider.is_exact() ? 1 : 2,
                     runner<Kernel>([=, a = StandIn(settings, shape.penalty.reference)](int seed) {
                       return DqnTask<PaperCar>{hider_training(settings, hider, seed), a.policy()};
                     }));
}

Workload lake_learner(const BenchFlags& flags, const Method& method) {
  const Settings settings = settings_for(StudyKind::kReward, flags);
  const auto world = solve(World::from_map(flags.map), settings, {});
  const Training model =
      plan_training(world, method, settings, method.has_epsilon() ? 1 : HUGE_VAL, 0, "--set");
  const Cost cost =
      family_of(method).cost(method, settings, world->mdp.states(), world->mdp.actions());
  return {"",
          true,
          cost.updates,
          cost.env_steps,
          cost.flops,
          [model](Backend& backend, int first_seed, int count, const OnProgress& on_progress) {
            std::vector<Training> runs(count, model);
            std::vector<const Training*> members;
            for (Training& run : runs) {
              run.key = key_of(first_seed + members.size());
              members.push_back(&run);
            }
            family_of(*model.method).train(backend, members, on_progress);
          }};
}

Workload car_steps(const BenchFlags& flags) {
  const PaperCar car = reference_training(settings_for(StudyKind::kIdentity, flags), 0).agent.env;
  const double steps = 1.0 * flags.instances * kRandomPlaySteps;
  return {"", false, 0, steps, steps * kCarStepFlops, runner<CarSteps>([=](int seed) {
            return CarSteps::Task{{key_of(seed), car, flags.instances, kRandomPlaySteps, true}};
          })};
}

Workload car_rollout(const BenchFlags& flags) {
  const Settings settings = settings_for(StudyKind::kIdentity, flags);
  CarRollout::Settings games = evaluation(settings, reference_training(settings, 0));
  games.games = std::max(flags.instances / 16, 1);
  games.steps = kRandomPlaySteps;
  const auto steps = static_cast<double>(games.transitions());
  return {"",
          false,
          0,
          steps,
          steps * step_flops(games),
          runner<CarRollout>([games, a = StandIn(settings, PolicyKind::kNet)](int /*seed*/) {
            return CarRollout::Task{games, a.policy()};
          })};
}

template <class Kernel>
Workload control_steps(const BenchFlags& flags) {
  const double steps = 1.0 * flags.instances * kRandomPlaySteps;
  // A Runge-Kutta step has ten sines and cosines, and CartPole's has one.
  const double flops = std::is_same_v<Kernel, AcrobotSteps> ? 560 : 65;
  return {
      "", false, 0, steps, steps * flops, runner<Kernel>([=](int seed) {
        return typename Kernel::Task{{key_of(seed), {}, flags.instances, kRandomPlaySteps, true}};
      })};
}

// Both scale the world's numbers by what random play shows, as a run does.
template <class Kernel, class MakeTask>
Workload control_learner(const BenchFlags& flags, const char* method, MakeTask make_task) {
  const auto world = std::make_shared<const ControlWorld>(flags.env, "", "--env", Context{});
  const ControlRun model{
      world.get(), &find_named(control_methods(), method, "method", ""),
      std::make_shared<const Settings>(settings_for(StudyKind::kControl, flags))};
  check_run(model);
  const auto cpu = make_cpu_backend();
  ControlWave wave{world.get(), *cpu, [](double /*tasks*/) {}, std::vector<ControlOutcome>(1)};
  wave.play_at_random(
      [&](std::size_t /*run*/) { return random_games(*world, world->env(*model.settings), 0); });
  const Scaling scaling = wave.outcomes[0].measured;
  Workload workload = counts_of(make_task(model, scaling).settings);
  workload.run = [=](Backend& backend, int first_seed, int count, const OnProgress& on_progress) {
    std::vector<typename Kernel::Task> tasks;
    ControlRun run = model;
    for (run.seed = first_seed; run.seed < first_seed + count; ++run.seed)
      tasks.push_back(make_task(run, scaling));
    world->run<Kernel>(backend, tasks, on_progress);
  };
  return workload;
}

Workload lake_steps(const BenchFlags& flags) {
  const auto world = solve(World::from_map(flags.map), settings_for(StudyKind::kReward, flags), {});
  const double steps = 1.0 * flags.instances * kRandomPlaySteps;
  return {"", false, 0, steps, steps * kLakeStepFlops, runner<TabularSteps>([=](int seed) {
            return TabularSteps::Task{
                {key_of(seed), world->packed.sizes, flags.instances, kRandomPlaySteps, true},
                &world->packed};
          })};
}

}  // namespace

Settings settings_for(StudyKind kind, const BenchFlags& flags) {
  Settings settings(kind);
  if (kind == StudyKind::kIdentity) settings.set("dqn.updates", 5000, "the benchmark");
  if (kind == StudyKind::kControl) {
    // PPO's are the settings that CleanRL and most papers use on CartPole.
    for (const auto& [key, value] : {std::pair("ppo.steps", 131'072),
                                     {"ppo.envs", 4},
                                     {"ppo.minibatches", 4},
                                     {"dqn.steps", 40'000}})
      settings.set(key, value, "the benchmark");
  }
  for (const std::string& text : flags.overrides) {
    const std::string key = text.substr(0, text.find('='));
    const auto has_key = [&](StudyKind study) { return Settings(study).all().contains(key); };
    const bool for_other =
        !has_key(kind) && (has_key(StudyKind::kIdentity) || has_key(StudyKind::kReward) ||
                           has_key(StudyKind::kControl));
    if (flags.learner || !for_other) apply_overrides(settings, parse_assignments({&text, 1}));
  }
  return settings;
}

std::vector<Workload> make_workloads(const BenchFlags& flags) {
  struct Row {
    std::string name;
    std::function<Workload(const BenchFlags&)> make;
  };
  std::vector<Row> table = {{"car-dqn", car_dqn},
                            {"ppdqn",
                             [](const BenchFlags& given) {
                               return car_hider<Ppdqn>(given, {"b", "next-state", 1});
                             }},
                            {"ppdqn-transition",
                             [](const BenchFlags& given) {
                               return car_hider<Ppdqn>(given, {"b", "transition", 1});
                             }},
                            {"car-exact", [](const BenchFlags& given) {
                               return car_hider<CarExact>(given, {"b", "exact", 1e-3});
                             }}};
  for (const Method& method : methods()) {
    if (method.name == "vi") continue;  // It takes the optimum that the world holds already.
    table.push_back({std::string(method.name),
                     [&method](const BenchFlags& given) { return lake_learner(given, method); }});
  }
  table.insert(table.end(), {{"env-dqn",
                              [](const BenchFlags& given) {
                                return control_learner<ControlDqn>(given, "dqn", control_dqn_task);
                              }},
                             {"env-ppo",
                              [](const BenchFlags& given) {
                                return control_learner<ControlPpo>(given, "ppo", control_ppo_task);
                              }},
                             {"cartpole-steps", control_steps<CartPoleSteps>},
                             {"acrobot-steps", control_steps<AcrobotSteps>},
                             {"car-steps", car_steps},
                             {"car-rollout", car_rollout},
                             {"lake-steps", lake_steps}});
  for (const Attack& attack : attacks()) table.push_back({std::string(attack.name), {}});
  if (flags.learner) table = {Row(find_named(table, *flags.learner, "learner", "--learner"))};

  std::vector<Workload> workloads;
  for (const Row& row : table) {
    if (row.make) workloads.emplace_back(row.make(flags)).name = row.name;
  }
  return workloads;
}

Workload peak_workload(const Backend& backend) {
  const bool on_device = backend.is_device();
  const Extent extent{on_device ? 1000 : 3000, on_device ? backend.wave_size() : 1};
  return {"fma-peak",
          false,
          0,
          0,
          FmaPeak::kFlopsPerTeamStep * extent.steps * extent.teams,
          runner<FmaPeak>([=](int /*seed*/) { return FmaPeak::Task{{extent}}; })};
}

}  // namespace tacit
