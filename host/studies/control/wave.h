// Runs that pass through the same kernels together. One that fails is left out of later stages.
#pragma once

#include <algorithm>
#include <utility>

#include "host/studies/control/games.h"

namespace tacit {

struct ControlOutcome {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::string status = "ok";
  WorldFault fault = {};
  double random_return = NAN;
  Scaling measured = {};                // On random play.
  std::optional<Scaling> centred = {};  // Without the reward's constant, if that is large.
  std::int64_t steps = 0;
  Json curve = {};
  ActionBox box = {};  // The world's.
  PlainNet policy = {}, critic = {};
  Games games = {};

  bool is_ok() const { return status == "ok"; }

  bool has_diverged() const {
    return !all_finite(policy.parameters) || !all_finite(critic.parameters) ||
           !all_below(policy.log_deviations, 80);
  }

  void take_centred() { measured = std::exchange(centred, std::nullopt).value_or(measured); }

  // A world's fault makes a learner diverge too, so the fault decides the status.
  void check(const WorldFault& found, bool diverged) {
    fault = found;
    if (diverged) status = "diverged";
    if (fault) status = ControlWorld::status_of(fault);
  }
};

struct ControlWave {
  // That of any run: all have one code(). Null in the paper's car, whose kernels are its own.
  const ControlWorld* world;
  Backend& backend;
  const OnProgress& on_progress;
  std::vector<ControlOutcome> outcomes;
  std::vector<bool> takes_part = std::vector<bool>(outcomes.size(), true);
  double part_of_share = 1;  // A half while training may be done twice.

  // Runs the task make(i) of each run, and calls take(i, task, result). `share` is of a run's time.
  template <class Kernel, class Make, class Take>
  void stage(double share, Make make, Take take) {
    share *= part_of_share;
    std::vector<typename Kernel::Task> tasks;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (!outcomes[i].is_ok() || !takes_part[i]) continue;
      tasks.push_back(make(i));
      owners.push_back(i);
    }
    on_progress(share * static_cast<double>(outcomes.size() - tasks.size()));
    if (tasks.empty()) return;
    const OnProgress advance = [&](double done) { on_progress(share * done); };
    std::vector<typename Kernel::Result> results;
    if constexpr (requires { Kernel::kTemplate; }) {
      results = world->run<Kernel>(backend, tasks, advance);
    } else {
      results = backend.run<Kernel>(tasks, advance);
    }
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
              measured_scaling(outcome.games, traced, task.settings.floats_per_trace());
        });
  }

  // A policy that is judged on held-out rows is shown beside random play on those rows.
  template <class Make, class Test>
  void play_held_out_at_random(Make make, Test holds_out) {
    choose_runs(holds_out);
    stage<ControlRollout>(0, make, [&](std::size_t i, const auto& /*task*/, const Games& games) {
      outcomes[i].check(games.fault, false);
      outcomes[i].random_return = games.fault ? NAN : games.reward;
    });
    choose_all_runs();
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

  // Sets each outcome's `centred`, and comes after play_at_random(make). Rounding hides the rest of
  // a reward beside a large constant, so the random games are played again without the constant.
  template <class Make, class Test>
  void find_constants(Make make, Test may_centre) {
    const auto constant_of = [&](std::size_t i) { return hiding_constant(outcomes[i].games); };
    const auto games_without_it = [&](std::size_t i) {
      ControlRollout::Task task = make(i);
      task.reward_constant = constant_of(i);
      return task;
    };
    choose_runs([&](std::size_t i) { return may_centre(i) && constant_of(i).steps > 0; });
    stage<ControlRollout>(
        0, games_without_it, [&](std::size_t i, const auto& task, const Games& games) {
          outcomes[i].centred = centred_scaling(outcomes[i].measured, task.reward_constant, games);
        });
    choose_all_runs();
  }

  // Calls `train`, which scales each run by its outcome's `measured`. A positive constant comes off
  // the reward at once. A negative constant also drives a learner to look for an ending, so that
  // run first trains with the constant left in. The run trains again without the constant only if
  // its policy's games, make(i), still end as the random games do.
  template <class Train, class Make>
  void train_without_constants(Train train, Make make) {
    const auto is_undecided = [&](std::size_t i) { return outcomes[i].centred.has_value(); };
    for (ControlOutcome& outcome : outcomes) {
      if (outcome.centred && outcome.centred->reward_constant.size > 0) outcome.take_centred();
    }
    if (std::ranges::none_of(
            outcomes, [](const ControlOutcome& outcome) { return outcome.centred.has_value(); }))
      return train();
    part_of_share = 0.5;
    train();
    choose_runs(is_undecided);
    stage<ControlRollout>(0, make, [&](std::size_t i, const auto& /*task*/, const Games& games) {
      ControlOutcome& outcome = outcomes[i];
      takes_part[i] =
          games.common_ending == outcome.centred.value_or(Scaling{}).reward_constant.steps;
      if (takes_part[i]) outcome.take_centred();
    });
    train();
    part_of_share = 1;
    choose_all_runs();
  }

  // Later stages are of the runs that pass this test.
  template <class Test>
  void choose_runs(Test test) {
    for (std::size_t i = 0; i < outcomes.size(); ++i)
      takes_part[i] = outcomes[i].is_ok() && test(i);
  }
  void choose_all_runs() { takes_part.assign(outcomes.size(), true); }
};

}  // namespace tacit
