#include "host/studies/control/runs.h"

#include <fmt/format.h>

namespace tacit {
namespace {

// Random play comes first, and the trained policies' games last.
std::vector<ControlOutcome> train_between_games(std::span<const ControlRun> runs, Backend& backend,
                                                const OnProgress& on_progress,
                                                const TrainWave& train) {
  ControlWave wave{runs.front().world, backend, on_progress,
                   std::vector<ControlOutcome>(runs.size())};
  for (std::size_t i = 0; i < runs.size(); ++i) wave.outcomes[i].box = runs[i].world->box();
  const auto at_random = [&](TableRows rows) {
    return [&, rows](std::size_t i) {
      return random_games(*runs[i].world, runs[i].env(rows), runs[i].seed);
    };
  };
  const auto of_policy = [&](TableRows rows) {
    return [&, rows](std::size_t i) {
      return games_of(*runs[i].world, runs[i].env(rows), wave.outcomes[i].policy, runs[i].key(),
                      runs[i].settings->integer("evaluation.episodes"));
    };
  };
  wave.play_at_random(at_random({}));
  wave.play_held_out_at_random(at_random(kHeldOutRows), [&](std::size_t i) {
    return runs[i].world->held_out_blocks(*runs[i].settings) > 0;
  });
  wave.find_constants(at_random({}), [&](std::size_t i) {
    return learner_of(*runs[i].method).may_centre_reward(runs[i]);
  });
  wave.train_without_constants([&] { train(wave, runs); }, of_policy({}));
  wave.play(of_policy(kHeldOutRows));
  return std::move(wave.outcomes);
}

}  // namespace

SideTable curve_columns() { return {"curves", {"point", "steps", "return"}}; }

std::vector<ControlOutcome> run_control(std::span<const ControlRun> runs, Backend& backend,
                                        const OnProgress& on_progress) {
  return train_between_games(runs, backend, on_progress, learner_of(*runs.front().method).train);
}

ControlOutcome run_privately(const ControlRun& run, Backend& backend,
                             const OnProgress& on_progress) {
  return train_between_games({&run, 1}, backend, on_progress,
                             learner_of(*run.method).privacy.train_in_secret)
      .front();
}

void compile_ahead(const ControlRun& run, Backend& backend, const Context& context) {
  run_parallel(2, thread_count(context), [&](std::size_t part) {
    if (part == 0) run.world->run<ControlRollout>(backend, {}, {});
    if (part == 1) learner_of(*run.method).compile(*run.world, backend);
  });
}

FinishedRun record_of(const ControlWorld& world, const ControlOutcome& outcome, Json row) {
  row.update({{"status", outcome.status}, {"random_return", json_number(outcome.random_return)}});
  if (outcome.is_ok()) row.update(played_cells(world, outcome.games));
  FinishedRun finished{{{"rows", Json::array({row})}}};
  if (!outcome.curve.is_null()) finished.record["curves"] = outcome.curve;
  if (!outcome.is_ok()) return finished;
  finished.record.update(describe_policy(outcome.policy));
  add_net(finished.weights, "policy", outcome.policy.net, outcome.policy.parameters,
          Numbering::kSequential);
  add_net(finished.weights, "critic", outcome.critic.net, outcome.critic.parameters,
          Numbering::kSequential);
  return finished;
}

void FaultNotices::tell(const ControlWorld& world, const ControlOutcome& outcome,
                        const Context& context) {
  const std::lock_guard lock(mutex_);
  if (!outcome.fault || !told_.emplace(&world, outcome.status).second) return;
  notify(context, fmt::format("Warning: {}. Such runs get the status {}, and no score.",
                              world.explain(outcome.fault).what(), outcome.status));
}

}  // namespace tacit
