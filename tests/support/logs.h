// Episodes of a policy in a finite world, with a user for each, and releases from such logs.
#pragma once

#include <map>
#include <random>

#include "envs/finite/planning.h"
#include "host/data/log_file.h"
#include "privacy/log_counts.h"
#include "privacy/log_policy.h"
#include "tests/support/seeded_noise.h"

namespace tacit::test {

inline std::vector<LoggedStep> play_users(const Mdp& mdp, const std::vector<double>& chances,
                                          int users, int most_steps, std::mt19937& random) {
  const auto pick = [&](int count, auto chance_of) {
    double left = (static_cast<double>(random()) + 0.5) * 0x1p-32;
    int index = 0;
    while (index + 1 < count && (left -= chance_of(index)) > 0) ++index;
    return index;
  };
  std::vector<LoggedStep> steps;
  for (int user = 0; user < users; ++user) {
    int state = pick(mdp.states(), [&](int i) { return mdp.start()[i]; });
    for (int step = 0; step < most_steps && !mdp.is_terminal(state); ++step) {
      const int action =
          pick(mdp.actions(), [&](int i) { return chances[state * mdp.actions() + i]; });
      const auto outcomes = mdp.outcomes(state, action);
      const Successor& outcome =
          outcomes[pick(std::ssize(outcomes), [&](int i) { return outcomes[i].probability; })];
      steps.push_back({std::to_string(user), std::to_string(state), std::to_string(action),
                       outcome.reward, std::to_string(outcome.next),
                       mdp.is_terminal(outcome.next)});
      state = outcome.next;
    }
  }
  return steps;
}

// As a release does, with noise that repeats.
inline NoisyLog measure_steps(std::vector<LoggedStep> steps, unsigned seed,
                              double discount = 0.99) {
  SecretNoise noise = seeded_noise(seed);
  return measure_log(read_log({std::move(steps), 1}, {}, {}).visits, {1, 1e-5}, discount, noise);
}

using ReleasedRows = std::map<std::string, std::string>;

inline void in_turn(std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t i = 0; i < count; ++i) body(i);
}

// Releases from one log again and again.
class LogReleases {
 public:
  explicit LogReleases(LogInput log, double discount = 0.99)
      : visits_(read_log({std::move(log), 1}, {}, {}).visits), discount_(discount) {}

  ReleasedRows operator()(unsigned seed) const {
    SecretNoise noise = seeded_noise(seed);
    ReleasedRows rows;
    std::optional<LogVisits> held_out;
    const NoisyLog counts = measure_log(visits_, {1, 1e-5}, discount_, noise, &held_out);
    for (const auto& [state, action] : improve_on_log(counts, discount_, in_turn))
      rows[state] = action;
    return rows;
  }

 private:
  LogVisits visits_;
  double discount_;
};

}  // namespace tacit::test
