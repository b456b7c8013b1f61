// PPO's data: a round of transitions under the current policy, and their advantages.
#pragma once

#include "envs/finite/mdp_tables.h"
#include "nets/mlp.h"

namespace tacit {

struct RoundSettings {
  int steps = 0;
  int envs = 1;  // Each plays its own share of the steps, and goes on from there in the next round.
  int episode_steps = 0;
  float discount = 0;
  float reward_scale = 1;
  // Either of these mixes transitions, which voids a guarantee per transition.
  float gae_lambda = 0;
  bool normalize_advantages = false;

  TACIT_INLINE int first_step(int env) const {
    return static_cast<int>(std::int64_t{env} * steps / envs);
  }
};

struct PpoRound {
  struct alignas(16) Example {
    std::int32_t state, action;
    float advantage;
    float goal;  // The critic's target.
  };
  struct Place {
    std::int32_t state;  // Negative between episodes.
    std::int32_t episode_step;
  };

  MdpTables mdp;
  Matrix policy;  // [action][state]: the probabilities that the round is played by.
  float* values;  // [state]: the critic's values when the round is played.
  Example* examples;
  Place* places;
  std::uint32_t* words;  // [3][step]

  TACIT_INLINE PpoRound(Arena& arena, const MdpSizes& sizes, const RoundSettings& settings)
      : mdp(arena, sizes),
        policy(arena.matrix(sizes.actions, round_up(sizes.states, kLaneMultiple))),
        values(arena.take<float>(policy.columns)),
        examples(arena.take<Example>(settings.steps)),
        places(arena.take<Place>(settings.envs)),
        words(arena.take<std::uint32_t>(std::size_t{3} * round_up(settings.steps, kLaneMultiple))) {
  }

  template <class Team>
  TACIT_TEAM void initialize(Team team, const RoundSettings& settings) const {
    team.each(settings.envs, [&](int env) { places[env] = {-1, 0}; });
  }

  template <class Team>
  TACIT_TEAM void play(Team team, const RoundSettings& settings, const Stream& stream) const {
    const int padded = round_up(settings.steps, kLaneMultiple);
    team.each_lane(padded, [&](int i) {
      const auto draw = stream.draw(count_from<typename Team::Int>(i));
      store(&words[i], draw.x);
      store(&words[i + padded], draw.y);
      store(&words[i + 2 * padded], draw.z);
    });
    team.each(settings.envs, [&](int env) {
      const int first = settings.first_step(env);
      const int end = settings.first_step(env + 1);
      Place here = places[env];
      for (int i = first; i < end; ++i) {
        if (here.state < 0) here = {mdp.any_live_state(words[i]), 0};
        const int action = sample_action(here.state, words[i + padded]);
        const auto step = mdp.step(here.state, action, words[i + 2 * padded]);
        // An episode that is cut short still bootstraps.
        const float future = step.next < 0 ? 0.0F : values[step.next];
        const float error =
            settings.reward_scale * step.reward + settings.discount * future - values[here.state];
        const bool goes_on = step.next >= 0 && here.episode_step + 1 < settings.episode_steps;
        // Until the pass below, `goal` is the share of the next advantage that this one takes.
        examples[i] = {here.state, action, error,
                       goes_on ? settings.discount * settings.gae_lambda : 0.0F};
        here = {goes_on ? step.next : -1, here.episode_step + 1};
      }
      places[env] = here;
      float later = 0;
      for (int i = end - 1; i >= first; --i) {
        Example& example = examples[i];
        later = example.advantage += example.goal * later;
        example.goal = later + values[example.state];
      }
    });
    if (settings.normalize_advantages) team.once([&] { normalize(settings.steps); });
  }

 private:
  TACIT_INLINE int sample_action(int state, std::uint32_t word) const {
    float left = unit_uniform(word);
    int passed = 0;  // Counted, since a branch here cannot be predicted.
    for (int action = 0; action < mdp.sizes.actions; ++action) {
      left -= *policy.at(action, state);
      passed += left > 0 ? 1 : 0;
    }
    if (left <= 0) return passed;
    // Rounding left a gap. The last action may have no probability, and so no ratio.
    return greedy<float>(policy.at(0, state), policy.stride, mdp.sizes.actions).action;
  }

  TACIT_INLINE void normalize(int count) const {
    float mean = 0;
    for (int i = 0; i < count; ++i) mean += examples[i].advantage / to_real(count);
    float variance = 0;
    for (int i = 0; i < count; ++i) {
      const float offset = examples[i].advantage -= mean;
      variance += offset * offset / to_real(count);
    }
    const float scale = 1.0F / (square_root(variance) + 1e-8F);
    for (int i = 0; i < count; ++i) examples[i].advantage *= scale;
  }
};

}  // namespace tacit
