#include "bench/workloads.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"
#include "host/cli/common.h"
#include "host/identity/agents.h"
#include "host/input/error.h"
#include "host/reward/dqn.h"
#include "host/reward/training.h"
#include "host/study/study_file.h"
#include "kernels/car_steps.h"
#include "kernels/fma_peak.h"
#include "kernels/lake_steps.h"

namespace tacit {
namespace {

constexpr int kRandomPlaySteps = 32;
// The float arithmetic in a step, noise included. Philox's integer work, the larger part, is not.
constexpr double kCarStepFlops = 75;
constexpr double kLakeStepFlops = 1;

// make(seed) gives each task.
template <class Kernel, class Make>
auto runner(Make make) {
  return [make](Backend& backend, int count, const OnProgress& on_progress) {
    std::vector<typename Kernel::Task> tasks;
    tasks.reserve(count);
    for (int seed = 0; seed < count; ++seed) tasks.push_back(make(seed));
    backend.run<Kernel>(tasks, on_progress);
  };
}

// With every workload to time, a key is for the studies that have it.
Settings settings_for(StudyKind kind, const BenchFlags& flags) {
  Settings settings(kind);
  if (kind == StudyKind::kIdentity) settings.set("dqn.updates", 5000, "the benchmark");
  const auto other = names_of(
      settings_table(kind == StudyKind::kReward ? StudyKind::kIdentity : StudyKind::kReward));
  for (const std::string& text : flags.overrides) {
    const std::string key = text.substr(0, text.find('='));
    const bool for_other =
        !settings.all().contains(key) && std::count(other.begin(), other.end(), key) > 0;
    if (flags.learner || !for_other) apply_overrides(settings, {&text, 1});
  }
  return settings;
}

Workload car_dqn(const BenchFlags& flags) {
  const Settings settings = settings_for(StudyKind::kIdentity, flags);
  const CarDqn::Settings shape = reference_training(settings, 0);
  return {
      "",
      true,
      1.0 * shape.updates,
      1.0 * shape.steps(),
      update_flops(shape) * shape.updates,
      runner<CarDqn>([=](int seed) { return CarDqn::Task{reference_training(settings, seed)}; })};
}

// A's weights do not change the time, so a brief training stands in for a whole one.
std::vector<float> brief_reference(const Settings& settings) {
  CarDqn::Settings brief = reference_training(settings, 0);
  brief.updates = 1;
  return make_cpu_backend()->run<CarDqn>({{brief}}).front();
}

Workload ppdqn(const BenchFlags& flags) {
  const Settings settings = settings_for(StudyKind::kIdentity, flags);
  const Hider hider{"b", "next-state", 1};
  const Ppdqn::Settings shape = hider_training(settings, hider, 0);
  const int updates = shape.agent.updates;
  return {"",
          true,
          1.0 * updates,
          2.0 * shape.agent.steps(),
          update_flops(shape) * updates,
          runner<Ppdqn>([=, reference = brief_reference(settings)](int seed) {
            return Ppdqn::Task{hider_training(settings, hider, seed), reference};
          })};
}

Workload lake_learner(const BenchFlags& flags, const Method& method) {
  const Settings settings = settings_for(StudyKind::kReward, flags);
  const auto world = load_world({flags.map, {}, {}, {}, {}}, settings);
  const Training run =
      plan_training(world, method, settings, method.is_private() ? 1 : HUGE_VAL, 0, "--set");
  const double updates = settings.real("dqn.updates");
  return {"",
          true,
          updates,
          settings.real("dqn.ring") + updates * settings.real("dqn.steps_per_update"),
          method.family->flops(method, settings, world->mdp.states()),
          runner<LakeDqn>([run](int seed) {
            LakeDqn::Task task = dqn_task(run);
            task.settings.key = key_of(seed);
            return task;
          })};
}

Workload car_steps(const BenchFlags& flags) {
  const CarDqn::Settings agent = reference_training(settings_for(StudyKind::kIdentity, flags), 0);
  const double steps = 1.0 * flags.instances * kRandomPlaySteps;
  return {"", false, 0, steps, steps * kCarStepFlops, runner<CarSteps>([=](int seed) {
            return CarSteps::Task{{key_of(seed), agent.physics, agent.reward, flags.instances,
                                   kRandomPlaySteps, true}};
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
          runner<CarRollout>([games, net = brief_reference(settings)](int /*seed*/) {
            return CarRollout::Task{games, net};
          })};
}

Workload lake_steps(const BenchFlags& flags) {
  const auto world =
      load_world({flags.map, {}, {}, {}, {}}, settings_for(StudyKind::kReward, flags));
  const double steps = 1.0 * flags.instances * kRandomPlaySteps;
  return {"", false, 0, steps, steps * kLakeStepFlops, runner<LakeSteps>([=](int seed) {
            return LakeSteps::Task{
                {key_of(seed), world->packed.sizes, flags.instances, kRandomPlaySteps, true},
                &world->packed};
          })};
}

}  // namespace

std::vector<Workload> make_workloads(const BenchFlags& flags) {
  struct Row {
    std::string name;
    std::function<Workload(const BenchFlags&)> make;
  };
  std::vector<Row> table = {{"car-dqn", car_dqn}, {"ppdqn", ppdqn}};
  for (const Method& method : methods()) {
    if (method.family != &kDqnFamily) continue;
    table.push_back({std::string(method.name),
                     [&method](const BenchFlags& given) { return lake_learner(given, method); }});
  }
  table.insert(
      table.end(),
      {{"car-steps", car_steps}, {"car-rollout", car_rollout}, {"lake-steps", lake_steps}});
  if (flags.learner) table = {Row(find_named(table, *flags.learner, "learner", "--learner"))};

  std::vector<Workload> workloads;
  for (const Row& row : table) workloads.emplace_back(row.make(flags)).name = row.name;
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
