#include "host/studies/reward/vi.h"

#include <algorithm>
#include <cmath>

#include "host/worlds/finite_world.h"

namespace tacit {
namespace {

// Enough for a discount of 0.996. Beyond that the host's solver, whose cost hardly depends on the
// discount, plans for the kernel's noisy reward.
constexpr int kMaxExactSweeps = 8192;
constexpr double kSettled = 1e-13;

Trained planned(const Mdp& mdp, const Plan& plan) {
  return {plan.policy, false, q_table(mdp, plan.values)};
}

// The lowest action among those that tie to within what the sweeps leave unsettled.
Trained greedy_in(const Mdp& mdp, std::vector<double> q_values) {
  const int actions = mdp.actions();
  double largest = 0;
  for (const double value : q_values) largest = std::max(largest, std::abs(value));
  q_values = with_gaps_barred(mdp, std::move(q_values));
  Policy policy;
  for (auto row = q_values.begin(); row != q_values.end(); row += actions) {
    const double enough = *std::max_element(row, row + actions) - 1e-10 * largest;
    const auto first = std::find_if(row, row + actions, [&](double q) { return q >= enough; });
    policy.push_back(static_cast<int>(first - row));
  }
  return {std::move(policy), false, std::move(q_values)};
}

std::vector<Trained> train_vi(Backend& backend, std::span<const Training* const> runs,
                              const OnProgress& on_progress) {
  // Without noise every run would find the optimum that the world holds already.
  const auto is_exact = [](const Training& run) {
    return run.sigma == 0 && run.method->mechanism != Mechanism::kBackup;
  };
  std::vector<TabularVi::Task> tasks;
  for (const Training* run : runs) {
    if (!is_exact(*run)) tasks.push_back(vi_task(*run));
  }
  std::vector<TabularVi::Result> results = backend.run<TabularVi>(tasks, on_progress);
  on_progress(static_cast<double>(runs.size() - tasks.size()));

  std::vector<Trained> trained;
  auto result = results.begin();
  for (const Training* run : runs) {
    const Mdp& mdp = run->world->mdp;
    if (is_exact(*run)) {
      trained.push_back(planned(mdp, run->world->optimum));
    } else if (run->method->mechanism == Mechanism::kBackup || result->converged) {
      trained.push_back(greedy_in(mdp, std::move(result++->q_values)));
    } else {
      const Mdp noisy = mdp.with_action_rewards(result++->rewards);
      trained.push_back(planned(noisy, value_iteration(noisy)));
    }
  }
  return trained;
}

// An update is a sweep. The count for a noisy reward is what the discount alone suggests, and a
// row is taken to have three outcomes, as on a lake.
Cost vi_cost(const Method& method, const Settings& settings, int states, int actions) {
  if (method.mechanism == Mechanism::kNone) return {};
  const double sweeps =
      method.mechanism == Mechanism::kBackup
          ? settings.real("vi.sweeps")
          : std::clamp(std::abs(std::log(kSettled) / std::log(settings.real("discount"))), 1.0,
                       1.0 * kMaxExactSweeps);
  return {sweeps, 0, 8.0 * states * actions * sweeps};
}

}  // namespace

constexpr Family kViFamily = {
    .train = train_vi,
    .check = [](const Settings& /*settings*/) {},
    .cost = vi_cost,
    .memory = [](const Training& run) { return job_bytes<TabularVi>(vi_task(run).settings); }};

TabularVi::Task vi_task(const Training& run) {
  const FiniteWorld& world = *run.world;
  TabularVi::Settings kernel;
  kernel.key = run.key;
  kernel.states = world.mdp.states();
  kernel.actions = world.mdp.actions();
  kernel.outcomes = static_cast<int>(world.rows.next.size());
  kernel.discount = world.mdp.discount();
  kernel.reward_form = world.space.form;
  if (run.method->mechanism == Mechanism::kBackup) {
    kernel.backup_noise = run.sigma;
    kernel.sweeps = run.settings.integer("vi.sweeps");
  } else {
    kernel.reward_noise = kernel.reward_size = run.sigma;
    kernel.sweeps = kMaxExactSweeps;
    kernel.tolerance = kSettled;
  }
  return {kernel, &world.rows};
}

}  // namespace tacit
