#include "privacy/outside_learner.h"

#include <stdexcept>

#include "core/cpu_team.h"
#include "nets/layers_cpu.h"

namespace tacit {

namespace {

struct OutsideWorld {
  static constexpr bool kHasDiscrete = true, kHasContinuous = true;
};

using HostLearner = UserLearner<CpuTeam, OutsideWorld>;

}  // namespace

template <class Layout>
Layout OutsideLearner::Block::lay_out(const UserSettings& settings) {
  Arena measure(nullptr);
  static_cast<void>(Layout(measure, settings));
  lines_ = std::make_unique<Line[]>(measure.used() / sizeof(Line));
  Arena arena(reinterpret_cast<std::byte*>(lines_.get()));
  return {arena, settings};
}

OutsideLearner::OutsideLearner(const UserSettings& settings, Scaling scaling, double unit_sigma,
                               CorrelatedSums::DrawNoise draw_noise)
    : settings_(settings),
      scaling_(std::move(scaling)),
      sums_(settings.pair.parameters(), unit_sigma, settings.noise_correlation, settings.updates(),
            std::move(draw_noise)),
      scratch_(block_.lay_out<UserScratch>(settings)) {
  settings_.pair.initialize(CpuTeam{}, settings_.key, scratch_.parameters);
}

CorrelatedSums::DrawNoise OutsideLearner::secret_draws() {
  return [noise = std::make_shared<SecretNoise>()](std::int64_t deviation) {
    return noise->rounded_normal(deviation);
  };
}

float OutsideLearner::scaled(double observation, int row) const {
  return (static_cast<float>(observation) - scaling_.centres[row]) * scaling_.factors[row];
}

std::vector<float> OutsideLearner::act(std::span<const double> observation,
                                       std::optional<Random> random) {
  const NetPair& pair = settings_.pair;
  for (int row = 0; row < pair.observations(); ++row)
    *scratch_.batch.at(row) = scaled(observation[row], row);
  std::vector<float> action(pair.action_rows());
  const Matrix rows{action.data(), 1, 1};
  scratch_.policy(pair, scratch_.run(CpuTeam{}, pair, kActor, 1))
      .with_head<OutsideWorld, float>(0, [&](const auto& head) {
        if (!random) return head.best_into(rows, 0);
        head.sample_into(rows, 0, *random);
      });
  return action;
}

// The weights hold still within a batch, so each user's gradient can be added as it comes.
void OutsideLearner::add_episode(std::span<const double> observations,
                                 std::span<const double> actions, std::span<const double> rewards,
                                 bool terminated, void (*stop_check)()) {
  const int length = static_cast<int>(rewards.size());
  UserSettings alone = settings_;
  alone.batch = 1;
  alone.longest_episode = length;
  Block block;
  const auto episode = block.lay_out<UserEpisodes>(alone);
  episode.endings[0] = {length, terminated ? 1 : 0};
  const UserSteps steps = episode.of(0);
  for (int time = 0; time <= length; ++time) {
    for (int row = 0; row < episode.observations; ++row)
      *steps.rows.at(row, time) = scaled(observations[time * episode.observations + row], row);
  }
  for (int time = 0; time < length; ++time) {
    for (int row = 0; row < steps.action_rows; ++row)
      *steps.actions().at(row, time) = static_cast<float>(actions[time * steps.action_rows + row]);
    steps.rewards()[time] = static_cast<float>(rewards[time]) * scaling_.reward_factor;
  }

  const HostLearner learner{{stop_check}, settings_, episode, scratch_};
  learner.clear_sum();
  learner.add_users(1);
  add_gradient({scratch_.sum, parameters().size()});
}

void OutsideLearner::skip_user() {
  if (lacks_noise_) throw std::runtime_error("this learner failed to draw noise, and has stopped");
  const int update = users_ / settings_.batch;
  const bool ends_batch = users_ % settings_.batch + 1 == settings_.users_in(update);
  ++users_;
  if (!ends_batch) return;
  lacks_noise_ = true;
  sums_.release({scratch_.sum, parameters().size()});
  lacks_noise_ = false;
  Arena unused(nullptr);
  const UserEpisodes no_episodes(unused, settings_);
  HostLearner{{}, settings_, no_episodes, scratch_}.take_step(update);
}

}  // namespace tacit
