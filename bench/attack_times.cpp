#include "bench/attack_times.h"

#include <algorithm>
#include <chrono>

#include "bench/workloads.h"
#include "cli/console.h"
#include "host/base/error.h"
#include "host/studies/reward/leak.h"
#include "host/studies/reward/training.h"
#include "verbs/world.h"

namespace tacit {

Json time_attacks(const BenchFlags& flags) {
  const auto is_wanted = [&](const Attack& attack) {
    return !flags.learner || *flags.learner == attack.name;
  };
  Json rows = Json::array();
  if (std::none_of(attacks().begin(), attacks().end(), is_wanted)) return rows;

  const Settings settings = settings_for(StudyKind::kReward, flags);
  const auto world = solve(World::from_map(flags.map), settings, {});
  std::vector<Training> runs;
  for (const double epsilon : {HUGE_VAL, 10.0, 10.0, 10.0, 1.0, 1.0, 1.0, 0.1, 0.1, 0.1}) {
    runs.push_back(plan_training(world, find_named(methods(), "vi-reward-noise", "method", ""),
                                 settings, epsilon, std::ssize(runs), "--set"));
  }
  const Context context = console_context();
  Progress unseen(context, "", 0, 0);
  const std::vector<Trained> policies = train_runs(*make_cpu_backend(), runs, unseen);
  const AttackOptions options = attack_options(*world, settings);

  for (const Attack& attack : attacks()) {
    if (!is_wanted(attack)) continue;
    std::vector<double> times;
    int failed = 0;
    for (int repeat = 0; repeat < flags.repeats; ++repeat) {
      const auto started = std::chrono::steady_clock::now();
      failed = 0;
      for (const Trained& trained : policies) {
        context.stop.throw_if_requested();
        if (attack.run(world->mdp, {trained.policy, {}, trained.q_values}, options).failed())
          ++failed;
      }
      const std::chrono::duration<double, std::milli> taken =
          std::chrono::steady_clock::now() - started;
      times.push_back(taken.count() / static_cast<double>(policies.size()));
    }
    const Timing timing = summarise(times);
    rows.push_back({{"attack", attack.name},
                    {"states", world->mdp.states()},
                    {"policies", policies.size()},
                    {"failed", failed},
                    {"ms_per_attack", timing.median},
                    {"spread", timing.spread}});
  }
  return rows;
}

}  // namespace tacit
