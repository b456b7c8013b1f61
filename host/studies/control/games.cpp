#include "host/studies/control/games.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"

namespace tacit {
namespace {

constexpr int kRandomGames = 256;

ControlRollout::Settings game_settings(const ControlWorld& world, const ControlEnv& env, Key key,
                                       int games) {
  ControlRollout::Settings settings;
  settings.key = key;
  settings.env = env;
  settings.games = games;
  settings.steps = world.facts().max_steps;
  return settings;
}

// Every value that one observation took in the traced games.
std::vector<double> values_seen(const Games& games, int observation, int observations) {
  const std::size_t per_game = games.observations.size() / games.traced_lengths.size();
  std::vector<double> values;
  for (std::size_t game = 0; game < games.traced_lengths.size(); ++game) {
    for (int time = 0; time <= games.traced_lengths[game]; ++time)
      values.push_back(games.observations[game * per_game + time * observations + observation]);
  }
  return values;
}

// 1 over a size, or 1 where there is no such float.
float factor_for(double size) {
  const auto inverse = static_cast<float>(1 / size);
  return std::isnormal(inverse) ? inverse : 1;
}

}  // namespace

ControlRollout::Task games_of(const ControlWorld& world, const ControlEnv& env,
                              const PlainNet& policy, Key key, int games) {
  ControlRollout::Settings settings = game_settings(world, env, key, games);
  settings.net = policy.net;
  settings.head = policy.head;
  settings.samples = policy.samples;
  settings.history = policy.history;
  return {.settings = settings,
          .agent = {policy.parameters},
          .log_deviations = policy.log_deviations,
          .view_scales = policy.view_scales};
}

ControlRollout::Task random_games(const ControlWorld& world, const ControlEnv& env,
                                  std::int64_t seed) {
  const Key key = KeyHasher().add_integer(seed).add_text("random play").key();
  ControlRollout::Settings settings = game_settings(world, env, key, kRandomGames);
  settings.agent = PolicyKind::kNone;
  return {settings, {}};
}

// A trace has room for the longest game, which may be far longer than any that is played.
ControlRollout::Task traced_again(ControlRollout::Task random, double mean_steps) {
  constexpr int kTracedSteps = 32'768;
  ControlRollout::Settings& settings = random.settings;
  settings.steps = std::min(settings.steps, static_cast<int>(4 * mean_steps));
  settings.games = settings.traced_games =
      std::clamp(kTracedSteps / settings.steps, 2, kRandomGames);
  return random;
}

Scaling measured_scaling(const Games& random, const Games& traced, int numbers) {
  Scaling scaling;
  scaling.reward_factor = factor_for(std::sqrt(random.squared_rewards / random.steps));
  for (int observation = 0; observation < numbers; ++observation) {
    const std::vector<double> values = values_seen(traced, observation, numbers);
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double variance = 0;
    for (const double value : values) variance += (value - mean) * (value - mean) / count;
    // The range keeps a flag that is seldom raised from growing large.
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const double spread = *most > *least ? std::max(std::sqrt(variance), (*most - *least) / 4)
                                         : std::max(std::abs(mean), 1.0);
    scaling.centres.push_back(static_cast<float>(mean));
    scaling.factors.push_back(factor_for(spread));
  }
  return scaling;
}

RewardConstant hiding_constant(const Games& random) {
  constexpr double kLeastShare = 0.9;  // Of the mean square. The mean is then three deviations.
  const double mean = random.reward / random.steps;
  if (!(mean * mean > kLeastShare * random.squared_rewards / random.steps)) return {};
  return {static_cast<float>(mean), random.common_ending};
}

std::optional<Scaling> centred_scaling(Scaling measured, RewardConstant constant,
                                       const Games& centred) {
  if (centred.squared_rewards == 0) return std::nullopt;
  measured.reward_constant = constant;
  measured.reward_factor = factor_for(std::sqrt(centred.squared_rewards / centred.steps));
  return measured;
}

Json played_cells(const ControlWorld& world, const Games& games) {
  Json cells = {{"return", json_number(games.reward)}};
  const std::vector<std::string> columns = world.measure_columns();
  for (std::size_t i = 0; i < columns.size(); ++i)
    cells[columns[i]] = json_number(games.measures[i]);
  return cells;
}

}  // namespace tacit
