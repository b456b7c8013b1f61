#include "verbs/kernel_facts.h"

#include <algorithm>

#include "core/block_shape.h"
#include "host/base/build.h"
#include "host/base/error.h"
#include "host/data/maps.h"
#include "host/studies/control/learners.h"
#include "host/studies/identity/env_learner.h"
#include "host/studies/identity/planner.h"
#include "host/studies/reward/dqn.h"
#include "host/studies/reward/ppo.h"
#include "host/studies/reward/training.h"
#include "host/studies/reward/vi.h"
#include "kernels/launch/table.h"
#include "privacy/log_learning.h"

namespace tacit {
namespace {

template <class Kernel>
void add_kernel(std::vector<KernelSize>& all, const typename Kernel::Settings& settings) {
  all.push_back(size_of_kernel<Kernel>(settings));
}

void add_log_kernels(std::vector<KernelSize>& all, const WorldSizes& sizes) {
  const LogSettings defaults;
  LogFitSettings fit;
  fit.shape = {sizes.observations, sizes.actions, false, true};
  add_model_nets(fit, defaults);
  add_kernel<LogFit>(all, fit);
  add_kernel<ModelPpo>(all, planning_in(fit, defaults));
}

std::vector<KernelSize> default_sizes() {
  std::vector<KernelSize> all;
  const Settings car(StudyKind::kIdentity);
  const CarTraining hider = hider_training(car, {"b", "next-state", 1}, 0);
  CarPlanner::Settings plan = planning(car, "a", 0);
  velocity_noise(plan);
  add_kernel<CarDqn>(all, hider);
  add_kernel<Ppdqn>(all, hider);
  add_kernel<CarExact>(all, hider);
  add_kernel<CarRollout>(all, evaluation(car, hider));
  add_kernel<CarPlanner>(all, plan);
  add_kernel<CarSteps>(all, {});

  const Settings lake(StudyKind::kReward);
  const WorldSource rooms{load_maps("10x10-rooms", {}, "").front()};
  const Training run =
      plan_training(std::make_shared<const FiniteWorld>(rooms, world_rules(lake)),
                    find_named(methods(), "dqn", "method", ""), lake, HUGE_VAL, 0, "");
  add_kernel<TabularDqn>(all, dqn_task(run).settings);
  add_kernel<TabularPpo>(all, ppo_task(run).settings);
  add_kernel<TabularVi>(all, vi_task(run).settings);
  add_kernel<TabularRollout>(all, {});
  add_kernel<TabularSteps>(all, {});

  // Of the built-in worlds, this one makes the largest nets.
  const ControlWorld acrobot("acrobot", {}, "", {});
  const auto control = std::make_shared<const Settings>(StudyKind::kControl);
  for (const Method& method : control_methods()) {
    const KernelSize size = learner_of(method).kernel_size({&acrobot, &method, control});
    if (size.name != all.back().name) all.push_back(size);  // Neighbours may share a kernel.
  }
  const auto agent = control_agent(acrobot, acrobot.env(*control), *control, {}, 1, 1);
  const Hider of_b{"b", "transition", 1};
  const auto identity = std::make_shared<const Settings>(StudyKind::kIdentityInEnv);
  add_kernel<ControlPpdqn>(all, under_penalty(agent, agent.env, PolicyKind::kNet, *identity, of_b));
  add_kernel<ControlHidingPpo>(all, hiding_ppo_settings(acrobot, {identity, 0, &of_b}));
  add_kernel<ControlRollout>(all, games_of(acrobot, agent.env, {agent.net, {}}, {}, 1).settings);
  add_kernel<ControlRecording>(all, {{}, agent.env, agent.net});
  add_log_kernels(all, acrobot.sizes());
  add_kernel<CartPoleSteps>(all, {});
  add_kernel<AcrobotSteps>(all, {});

  const Mlp classifier(4, Classifier::kHidden, 1, Activation::kRelu);
  add_kernel<Classifier>(all, {{}, classifier, {}});
  add_kernel<ClassifierScores>(all, {classifier});
  return all;
}

// An H100's multiprocessor has 65,536 registers, 2,048 threads and 228 KiB, of which each block
// reserves one.
Occupancy on_an_h100(int registers, const KernelSize& size) {
  const auto blocks_of = [&](int threads) {
    return std::min(
        {65'536 / (threads * round_up(registers, 8)), 2048 / threads,
         static_cast<int>(228 * 1024 / (size.shared_bytes + kBlockHeaderBytes + 1024))});
  };
  const int ordinary = blocks_of(kBlockThreads);
  const bool narrows = size.has_any_width && blocks_of(kNarrowestBlock) >= 2 * ordinary;
  return {registers, narrows ? blocks_of(kNarrowestBlock) : ordinary};
}

}  // namespace

Json kernel_facts() {
  std::unique_ptr<Backend> device;
  try {
    device = kept_cuda_backend();
  } catch (const NoGpu&) {
    // The build's own figures stand in.
  }
  Json rows = Json::array();
  for (const KernelSize& size : default_sizes()) {
    const int built = sm_90_registers(size.type);
    const Occupancy own = device      ? device->occupancy(size.name, size.shared_bytes)
                          : built > 0 ? on_an_h100(built, size)
                                      : Occupancy{};
    const auto if_known = [&](const Json& value) { return own.registers > 0 ? value : Json(); };
    rows.push_back({{"name", size.name},
                    {"registers", if_known(own.registers)},
                    {"shared_bytes", size.shared_bytes},
                    {"blocks_per_sm", if_known(own.blocks)},
                    {"source", if_known(device ? "the device" : "ptxas, for sm_90")}});
  }
  return rows;
}

}  // namespace tacit
