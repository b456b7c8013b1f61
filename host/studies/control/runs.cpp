#include "host/studies/control/runs.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/key.h"
#include "core/stop_scope.h"
#include "host/studies/control/user_privacy.h"
#include "privacy/outside_learner.h"

namespace tacit {
namespace {

void add_point(Json& curve, std::int64_t steps, double returns, double episodes) {
  const std::size_t point = curve["point"].size();
  curve["point"].push_back(point);
  curve["steps"].push_back(steps);
  curve["return"].push_back(rounded(returns / episodes));
}

Json curve_of(std::span<const CurvePoint> points, std::int64_t steps_per_point) {
  Json curve;
  std::int64_t steps = 0;
  for (const CurvePoint& point : points)
    add_point(curve, steps += steps_per_point, point.ended_returns, point.ended);
  return curve;
}

void take_nets(ControlOutcome& outcome, const NetPair& pair, std::span<const float> nets,
               const Scaling& scaling) {
  outcome.policy = unscaled(pair.nets[kActor], nets, scaling);
  outcome.critic = unscaled(pair.nets[kCritic], nets.subspan(pair.offset(kCritic)), scaling);
}

void take_result(ControlOutcome& outcome, const ControlPpo::Task& task, const TrainedPpo& trained) {
  const auto& ppo = task.settings;
  outcome.steps = std::int64_t{ppo.rounds} * ppo.transitions();
  outcome.curve = curve_of(trained.curve, std::int64_t{ppo.curve_rounds} * ppo.transitions());
  take_nets(outcome, ppo.pair, trained.nets, task.scaling);
}

void take_result(ControlOutcome& outcome, const ControlActorCritic::Task& task,
                 const TrainedActorCritic& trained) {
  const UserSettings& learner = task.settings.learner;
  const int period = divide_up(learner.updates(), kCurvePoints);
  outcome.steps = 0;
  outcome.curve = {};
  for (int first = 0; first < learner.updates(); first += period) {
    double returns = 0;
    int users = 0;
    for (int update = first; update < std::min(first + period, learner.updates()); ++update) {
      outcome.steps += static_cast<std::int64_t>(trained.curve[update].steps);
      returns += trained.curve[update].returns;
      users += learner.users_in(update);
    }
    add_point(outcome.curve, outcome.steps, returns, users);
  }
  take_nets(outcome, learner.pair, trained.nets, task.scaling);
}

template <class Task, class Trained>
void take_checked(ControlOutcome& outcome, const Task& task, const Trained& trained) {
  take_result(outcome, task, trained);
  outcome.check(trained.fault,
                !all_finite(outcome.policy.parameters) || !all_finite(outcome.critic.parameters));
}

template <class Kernel, class MakeTask>
void train_wave(ControlWave& wave, std::span<const ControlRun> runs, MakeTask make_task) {
  wave.stage<Kernel>(
      1, [&](std::size_t i) { return make_task(runs[i], wave.outcomes[i].measured); },
      [&](std::size_t i, const auto& task, const auto& trained) {
        take_checked(wave.outcomes[i], task, trained);
      });
}

TrainedActorCritic learn_on_host(const ControlRun& run, ControlActorCritic::Task task,
                                 Backend& backend, const OnProgress& on_progress) {
  UserSettings all = task.settings.learner;
  all.key = key_of(secret_word());
  const std::size_t width = all.pair.observations();
  // The noise of one update takes seconds in wide nets.
  const auto draw_noise = [draw = OutsideLearner::secret_draws()](std::int64_t deviation) {
    stop_if_requested();
    return draw(deviation);
  };
  // The kernel has scaled the episodes already.
  OutsideLearner learner(all, {std::vector(width, 0.0F), std::vector(width, 1.0F)}, user_sigma(run),
                         draw_noise);
  task.settings.only_plays = true;
  task.nets = learner.parameters();
  TrainedActorCritic trained;
  trained.curve.resize(all.updates());
  for (int update = 0; update < all.updates() && !trained.fault; ++update) {
    task.settings.learner.users = all.users_in(update);
    task.settings.learner.key = key_of(secret_word());
    const TrainedActorCritic played = std::move(
        run.world
            ->run<ControlActorCritic>(backend, {task}, [&](double /*done*/) { on_progress(0); })
            .front());
    trained.curve[update] = played.curve.front();
    trained.fault = played.fault;
    for (const auto& [observations, actions, rewards, terminated] : played.episodes)
      learner.add_episode(observations, actions, rewards, terminated, stop_if_requested);
    on_progress(1.0 / all.updates());
  }
  trained.nets.assign(task.nets.begin(), task.nets.end());
  return trained;
}

// Random play comes first, and the trained policies' games last.
std::vector<ControlOutcome> train_between_games(std::span<const ControlRun> runs, Backend& backend,
                                                const OnProgress& on_progress,
                                                const std::function<void(ControlWave&)>& train) {
  ControlWave wave{*runs.front().world, backend, on_progress,
                   std::vector<ControlOutcome>(runs.size())};
  const auto env_of = [&](std::size_t i) { return runs[i].world->env(*runs[i].settings); };
  const auto at_random = [&](std::size_t i) {
    return random_games(*runs[i].world, env_of(i), runs[i].seed);
  };
  const auto of_policy = [&](std::size_t i) {
    return games_of(*runs[i].world, env_of(i), wave.outcomes[i].policy, runs[i].key(),
                    runs[i].settings->integer("evaluation.episodes"));
  };
  wave.play_at_random(at_random);
  wave.find_constants(at_random, [&](std::size_t i) { return may_centre_reward(runs[i]); });
  wave.train_without_constants([&] { train(wave); }, of_policy);
  wave.play(of_policy);
  return std::move(wave.outcomes);
}

}  // namespace

SideTable curve_columns() { return {"curves", {"point", "steps", "return"}}; }

void take_result(ControlOutcome& outcome, const ControlDqn::Task& task, const TrainedDqn& trained) {
  const auto& agent = task.settings.agent;
  outcome.steps = std::int64_t{agent.steps()} * agent.envs;
  outcome.curve = curve_of(trained.curve, std::int64_t{agent.curve_steps()} * agent.envs);
  outcome.policy = unscaled(agent.net, trained.agent, task.scaling);
}

std::vector<ControlOutcome> run_control(std::span<const ControlRun> runs, Backend& backend,
                                        const OnProgress& on_progress) {
  return train_between_games(runs, backend, on_progress, [&](ControlWave& wave) {
    const Learner learner = runs.front().method->learner;
    if (learner == Learner::kDqn) train_wave<ControlDqn>(wave, runs, control_dqn_task);
    if (learner == Learner::kPpo) train_wave<ControlPpo>(wave, runs, control_ppo_task);
    if (learner == Learner::kActorCritic)
      train_wave<ControlActorCritic>(wave, runs, actor_critic_task);
  });
}

ControlOutcome run_privately(const ControlRun& run, Backend& backend,
                             const OnProgress& on_progress) {
  const auto train = [&](ControlWave& wave) {
    ControlOutcome& outcome = wave.outcomes.front();
    if (!outcome.is_ok()) return;
    const ControlActorCritic::Task task = actor_critic_task(run, {});
    take_checked(outcome, task, learn_on_host(run, task, backend, on_progress));
  };
  return train_between_games({&run, 1}, backend, on_progress, train).front();
}

void compile_ahead(const ControlRun& run, Backend& backend, const Context& context) {
  run_parallel(2, thread_count(context), [&](std::size_t part) {
    const Learner learner = run.method->learner;
    if (part == 0) {
      run.world->run<ControlRollout>(backend, {}, {});
    } else if (learner == Learner::kDqn) {
      run.world->run<ControlDqn>(backend, {}, {});
    } else if (learner == Learner::kPpo) {
      run.world->run<ControlPpo>(backend, {}, {});
    } else {
      run.world->run<ControlActorCritic>(backend, {}, {});
    }
  });
}

FinishedRun record_of(const ControlWorld& world, const ControlOutcome& outcome, Json row) {
  row.update({{"status", outcome.status}, {"random_return", json_number(outcome.random_return)}});
  if (outcome.is_ok()) row.update(played_cells(world, outcome.games));
  FinishedRun finished{{{"rows", Json::array({row})}}};
  if (!outcome.curve.is_null()) finished.record["curves"] = outcome.curve;
  if (!outcome.is_ok()) return finished;
  finished.record["activation"] = activation_name(outcome.policy.net);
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
