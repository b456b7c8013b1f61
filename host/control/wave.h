// Runs that pass through the same kernels together. One that fails is left out of later stages.
#pragma once

#include "host/control/games.h"

namespace tacit {

struct ControlOutcome {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::string status = "ok";
  WorldFault fault = {};
  double random_return = NAN;
  Scaling measured = {};  // On random play.
  std::int64_t steps = 0;
  Json curve = {};
  PlainNet policy = {}, critic = {};
  Games games = {};

  bool is_ok() const { return status == "ok"; }

  // A world's fault makes a learner diverge too, so it comes first.
  void check(const WorldFault& found, bool diverged) {
    fault = found;
    if (diverged) status = "diverged";
    if (fault) status = ControlWorld::status_of(fault);
  }
};

struct ControlWave {
  const ControlWorld& world;  // That of any run: all have one code().
  Backend& backend;
  const OnProgress& on_progress;
  std::vector<ControlOutcome> outcomes;

  // Runs the task make(i) of each run that needs it, and calls take(i, task, result). `share` is of
  // a run's time.
  template <class Kernel, class Make, class Take>
  void stage(double share, Make make, Take take,
             const std::function<bool(std::size_t)>& needs_it = {}) {
    std::vector<typename Kernel::Task> tasks;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (!outcomes[i].is_ok() || (needs_it && !needs_it(i))) continue;
      tasks.push_back(make(i));
      owners.push_back(i);
    }
    on_progress(share * static_cast<double>(outcomes.size() - tasks.size()));
    if (tasks.empty()) return;
    auto results =
        world.run<Kernel>(backend, tasks, [&](double done) { on_progress(share * done); });
    for (std::size_t i = 0; i < tasks.size(); ++i) take(owners[i], tasks[i], results[i]);
  }

  template <class Make>
  void play_at_random(Make make) {
    play(make);
    stage<ControlRollout>(
        0, [&](std::size_t i) { return traced_again(make(i), outcomes[i].games.steps); },
        [&](std::size_t i, const auto& task, const Games& traced) {
          ControlOutcome& outcome = outcomes[i];
          outcome.check(traced.fault, false);
          if (traced.fault) return;
          outcome.random_return = outcome.games.reward;
          outcome.measured =
              measured_scaling(outcome.games, traced, task.settings.env.sizes.observations);
        });
    // Beside a large constant, the rest is lost in the squares' rounding. So it is measured anew.
    const auto constant_of = [&](std::size_t i) { return hiding_constant(outcomes[i].games); };
    stage<ControlRollout>(
        0,
        [&](std::size_t i) {
          ControlRollout::Task task = make(i);
          task.reward_constant = constant_of(i);
          return task;
        },
        [&](std::size_t i, const auto& task, const Games& centred) {
          centre_reward(outcomes[i].measured, task.reward_constant, centred);
        },
        [&](std::size_t i) { return constant_of(i).steps > 0; });
  }

  template <class Make>
  void play(Make make) {
    stage<ControlRollout>(0, make, [&](std::size_t i, const auto& /*task*/, Games& games) {
      // Rewards that are each finite may still overflow their sum.
      games.fault.reward |= !std::isfinite(games.reward);
      outcomes[i].check(games.fault, games.diverged);
      outcomes[i].games = std::move(games);
    });
  }
};

}  // namespace tacit
