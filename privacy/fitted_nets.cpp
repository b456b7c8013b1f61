#include "privacy/fitted_nets.h"

#include <algorithm>

#include "core/cpu_team.h"
#include "core/key.h"
#include "core/stop_scope.h"
#include "nets/layers_cpu.h"

namespace tacit {
namespace {

std::size_t bytes_of_fit(const LogFitSettings& settings) {
  Arena arena(nullptr);
  static_cast<void>(LogFitScratch(arena, settings));
  static_cast<void>(Moments(arena, settings.parameters));
  return arena.used();
}

}  // namespace

FittedNets::FittedNets(const LogFit::Task& task, std::span<const float> parameters)
    : settings_(task.settings),
      lines_(bytes_of_fit(settings_) / sizeof(Line)),
      arena_(lines_.front().bytes),
      scratch_(arena_, settings_),
      moments_(arena_, settings_.parameters) {
  std::ranges::copy(task.inputs, scratch_.inputs);
  LogLearner<CpuTeam>{{}, settings_, scratch_}.start(scratch_.parameters, moments_);
  std::ranges::copy(parameters, scratch_.parameters);
}

// Each user has a key of its own at each step, so no user's rows are chosen by another's presence.
void FittedNets::fit(std::span<const User> members, SecretNoise& secrets,
                     const CorrelatedSums::DrawNoise& draw_noise,
                     const std::function<void()>& after_step) {
  const LogLearner<CpuTeam> learner{{}, settings_, scratch_};
  const auto count = static_cast<std::size_t>(settings_.parameters);
  CorrelatedSums sums(count, settings_.sigma, 0, settings_.steps, draw_noise);
  std::vector<User> users(members.begin(), members.end());
  for (int step = 0; step < settings_.steps; ++step) {
    for (const User user : secrets.sample(users, settings_.sample_rate)) {
      stop_if_requested();
      if (settings_.log.rows_of(static_cast<int>(user)) == 0) continue;
      learner.find_gradient(static_cast<int>(user), key_of(secrets.word()));
      if (plant_gradient) plant_gradient(user, {scratch_.gradient, count});
      sums.add({scratch_.gradient, count});
    }
    sums.release({scratch_.sum, count});
    learner.take_step(step, moments_);
    after_step();
  }
}

Matrix FittedNets::fetch(User user, SecretNoise& secrets) {
  const int rows = settings_.log.rows_of(static_cast<int>(user));
  if (rows == 0) return {};
  const Matrix batch = LogLearner<CpuTeam>{{}, settings_, scratch_}.fetch(static_cast<int>(user),
                                                                          key_of(secrets.word()));
  for (float& weight : std::span(batch.at(settings_.shape.weight()), batch.columns))
    weight /= static_cast<float>(rows);
  return batch;
}

Matrix FittedNets::run(int role, const Matrix& batch) {
  return batch.columns == 0 ? batch : LogLearner<CpuTeam>{{}, settings_, scratch_}.run(role, batch);
}

}  // namespace tacit
