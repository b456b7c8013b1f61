// An actor-critic that protects each user. A user gives one episode, which is used once and moves
// the summed gradient by at most 1, so all of training is a single Gaussian mechanism. Nothing else
// here depends on the episodes. It knows no world: actor_critic.h plays the episodes, and
// privacy/outside_learner.h is given them.
#pragma once

#include "kernels/dense/net_pair.h"

namespace tacit {

// Steps of one episode, or users who are playing, pass through a net in groups of this many.
constexpr int kUserColumns = 128;

struct UserSettings {
  Key key;
  NetPair pair;
  float rates[kRoles] = {};  // Of SGD, on the mean gradient. They fall linearly to 0.
  float discount = 0;
  float gae_lambda = 0;
  // The noise on the sum of update t is deviation * (z[t] - correlation * z[t - 1]).
  float noise_deviation = 0;
  float noise_correlation = 0;
  int users = 0;
  int batch = 1;  // Users per update.
  int longest_episode = 1;
  // Of continuous actions. The logarithm falls from 0, slowly at first. Wide draws explore, but
  // since the world clips them, their best mean is often at a bound when the best action is not.
  float last_log_deviation = 0;

  TACIT_INLINE int updates() const { return divide_up(users, batch); }
  TACIT_INLINE int users_in(int update) const { return minimum(batch, users - update * batch); }
};

// Names the rows of a matrix that has a column per step: one user's episode, or a batch from it.
struct UserSteps {
  Matrix rows;  // The observation's come first.
  int observations, action_rows;

  // Learning replaces the rewards by the advantages.
  TACIT_INLINE float* rewards() const { return rows.at(observations); }
  TACIT_INLINE float* advantages() const { return rewards(); }
  TACIT_INLINE Matrix actions() const { return rows.from_row(observations + 1); }
  TACIT_INLINE int batch_rows() const { return observations + 1 + action_rows; }
};

// The episodes of one update.
struct UserEpisodes {
  // How many rows of UserSteps follow the observation.
  TACIT_INLINE static int fields(const NetPair& pair) { return 1 + pair.action_rows(); }

  struct Ending {
    int length;      // In steps. There is one observation more.
    int terminated;  // Or else it ran out of time.
  };

  int observations, action_rows;
  Matrix steps;  // [user][row][step]
  Ending* endings;

  TACIT_INLINE UserEpisodes(Arena& arena, const UserSettings& settings)
      : observations(settings.pair.observations()),
        action_rows(settings.pair.action_rows()),
        steps(arena.matrix(settings.batch * (observations + fields(settings.pair)),
                           round_up(settings.longest_episode + 1, kLaneMultiple))),
        endings(arena.take<Ending>(settings.batch)) {}

  TACIT_INLINE int floats_per_user() const {
    return (observations + 1 + action_rows) * steps.stride;
  }
  TACIT_INLINE UserSteps of(int user) const {
    return {{steps.at(0, user * floats_per_user()), steps.columns, steps.stride},
            observations,
            action_rows};
  }
};

// Its `gradient` is one user's, for one net.
struct UserScratch : PairScratch {
  float* sum;
  float* ahead;  // Carries an estimate of advantages from one batch of an episode to the next.

  TACIT_INLINE UserScratch(Arena& arena, const UserSettings& settings)
      : PairScratch(arena, settings.pair, UserEpisodes::fields(settings.pair), kUserColumns),
        sum(arena.take<float>(settings.pair.parameters())),
        ahead(arena.take<float>(1)) {}
};

// `Env` says only which kinds of action there may be. Deviations are not learnt here.
template <class Team, class Env>
struct UserLearner {
  Team team;
  const UserSettings& settings;
  const UserEpisodes& episodes;
  const UserScratch& scratch;

  // One update from a batch of episodes. The noise comes from the run's key and is no secret, so
  // this only simulates the mechanism.
  TACIT_TEAM void learn(int update) const {
    clear_sum();
    add_users(settings.users_in(update));
    add_noise(update);
    take_step(update);
  }

  TACIT_TEAM void clear_sum() const {
    team.each(settings.pair.parameters(), [&](int i) { scratch.sum[i] = 0.0F; });
  }

  // Adds the gradients of the first `users` episodes to the sum.
  TACIT_TEAM void add_users(int users) const {
    for (int user = 0; user < users; ++user) {
      TACIT_UNROLL_NEVER
      for (int role = kCritic; role >= kActor; --role) add_gradient(user, role);
    }
  }

  // Moves the weights against the sum, which has its noise by now.
  TACIT_TEAM void take_step(int update) const {
    const NetPair& pair = settings.pair;
    const float remaining = to_real(settings.updates() - update) / to_real(settings.updates());
    TACIT_UNROLL_NEVER
    for (int role = 0; role < kRoles; ++role) {
      const float rate = settings.rates[role] * remaining / to_real(settings.batch);
      const float* sum = scratch.sum + pair.offset(role);
      team.map(
          pair.nets[role].parameters, [=](auto& weight, auto slope) { weight -= rate * slope; },
          scratch.parameters + pair.offset(role), sum);
    }
    if (pair.deviation_floats() == 0) return;
    const float passed = to_real(update + 1) / to_real(settings.updates());
    team.each(pair.deviation_floats(), [&](int i) {
      scratch.parameters[pair.deviations_offset() + i] =
          passed * passed * settings.last_log_deviation;
    });
  }

 private:
  // Copies the first `rows` rows of `count` of a user's states into the batch, padded with zeros.
  // The state that ends an episode has only its observation.
  TACIT_TEAM void fetch(int user, int rows, int first, int count) const {
    const Matrix steps = episodes.of(user).rows;
    const int observations = episodes.observations;
    const int taken = minimum(episodes.endings[user].length - first, count);
    team.each_cell(
        rows, round_up(count, kLaneMultiple), [&]<class Wide>(int row, int column, Wide /*lanes*/) {
          // A thread past the episode's end would read memory that was never written.
          const int end = row < observations ? count : taken;
          const Wide given = column < end ? load<Wide>(steps.at(row, first + column)) : Wide{};
          store(scratch.batch.at(row, column),
                count_from<IntOf<Wide>>(column) < end ? given : Wide{});
        });
  }

  // Generalised advantage estimation, over `count` of an episode's states that are in the batch,
  // from `first` on. The advantages replace the rewards there, and a last state has one of 0.
  TACIT_TEAM void find_advantages(int user, const UserSteps& batch, const float* values, int first,
                                  int count, bool is_last) const {
    team.once([&] {
      const int steps = minimum(episodes.endings[user].length - first, count);
      const float discount = settings.discount, lambda = settings.gae_lambda;
      float* const advantages = batch.advantages();
      // The next state's value, and the share of its advantage that counts.
      float ahead = steps < count ? values[steps] : is_last ? 0 : *scratch.ahead;
      TACIT_UNROLL_BY_8
      for (int i = steps - 1; i >= 0; --i) {
        const float own = advantages[i] - values[i];
        advantages[i] = own + discount * ahead;
        ahead = (values[i] + lambda * own) + lambda * discount * ahead;
      }
      *scratch.ahead = ahead;
    });
  }

  // The actor's loss is -sum(advantage * log_chance), and the critic's -sum(advantage * value).
  // The critic comes first, and goes through the episode from its end, so that one pass finds both
  // the advantages and its gradient. The gradient is scaled to just under the net's share of a norm
  // of 1, or dropped if not finite.
  TACIT_TEAM void add_gradient(int user, int role) const {
    using Real = typename Team::Real;
    const NetPair& pair = settings.pair;
    const auto [length, terminated] = episodes.endings[user];
    const int states = role == kCritic && terminated == 0 ? length + 1 : length;
    for (int first = (states - 1) / kUserColumns * kUserColumns; first >= 0;
         first -= kUserColumns) {
      const int count = minimum(kUserColumns, states - first);
      const bool is_last = first + count == states;
      fetch(user, episodes.observations + (role == kCritic ? 1 : UserEpisodes::fields(pair)), first,
            count);
      const Matrix outputs = scratch.run(team, pair, role, count);
      const UserSteps batch{scratch.batch, episodes.observations, episodes.action_rows};
      if (role == kCritic) find_advantages(user, batch, outputs.data, first, count, is_last);
      team.each_lane(outputs.columns, [&](int column) {
        const Real advantage = load<Real>(batch.advantages() + column);
        if (role == kCritic) {
          store(episodes.of(user).advantages() + first + column, advantage);
          return store(outputs.at(0, column), -advantage);
        }
        scratch.policy(pair, outputs)
            .template with_head<Env, Real>(column, [&](const auto& head) TACIT_INLINE_LAMBDA {
              head.store_deltas(head.load_action(batch.actions(), column), advantage, Real{});
            });
      });
      scratch.find_gradient(team, pair, role, count, is_last ? Write::kReplace : Write::kAdd);
    }
    const float* gradient = scratch.gradient;
    const float norm = scratch.summer.norm(team, gradient, pair.nets[role].parameters);
    if (!is_finite(norm)) return;
    // The shares are the roots of 0.8 and 0.2, less a thousandth for rounding.
    const float factor = (role == kActor ? 0.8935F : 0.4467F) / (norm + 0.01F);
    team.map(
        pair.nets[role].parameters, [=](auto& sum, auto slope) { sum += factor * slope; },
        scratch.sum + pair.offset(role), gradient);
  }

  // Each update takes back most of the last one's noise, so less of it builds up in the weights
  // (Choquette-Choo et al. 2023).
  TACIT_TEAM void add_noise(int update) const {
    if (settings.noise_deviation == 0) return;
    const int oldest = minimum(update, 1);
    TACIT_UNROLL_NEVER
    for (int age = 0; age <= oldest; ++age) {
      team.add_normals(scratch.sum, settings.pair.parameters(),
                       settings.noise_deviation * (age == 0 ? 1 : -settings.noise_correlation),
                       {settings.key, Purpose::kGradientNoise, update - age});
    }
  }
};

}  // namespace tacit
