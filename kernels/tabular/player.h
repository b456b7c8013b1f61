// An agent that wanders a finite MDP and fills a replay ring with what happens.
#pragma once

#include "envs/finite/mdp_tables.h"
#include "nets/mlp.h"

namespace tacit {

struct alignas(16) LakeTransition {
  std::int32_t state;
  std::int32_t action;
  std::int32_t next;  // Negative where the episode ended. A time-out does not end it.
  float reward;
};

struct TabularPlayer {
  static constexpr int kChunk = 32;  // Steps whose random words are drawn together.
  static constexpr int kWords = 3 * kChunk;

  struct alignas(16) Place {
    std::int32_t state;  // Negative between episodes.
    std::int32_t episode_step;
    std::int32_t ring_slot;
    std::int32_t episodes;  // Begun so far.

    TACIT_INLINE bool ends_episode(int episode_steps) const {
      return state < 0 || episode_step == episode_steps;
    }
  };

  MdpTables mdp;
  LakeTransition* ring;
  Place* place;
  int ring_size;

  TACIT_INLINE TabularPlayer(Arena& arena, const MdpSizes& sizes, int ring_size)
      : mdp(arena, sizes),
        ring(arena.take<LakeTransition>(ring_size)),
        place(arena.take<Place>(1)),
        ring_size(ring_size) {}

  template <class Team>
  TACIT_TEAM void initialize(Team team) const {
    team.once([&] { *place = {-1, 0, 0, 0}; });
  }

  // Takes the stream's steps from `first` to `end`, at random with probability `exploration` and
  // otherwise greedily by `values` ([action][state]). Episodes begin at any live state, so that
  // every state is learnt. `words` is scratch for kWords.
  template <class Team>
  TACIT_TEAM void play(Team team, const Stream& stream, int first, int end, int episode_steps,
                       float exploration, const Matrix& values, std::uint32_t* words) const {
    for (int done = first; done < end; done += kChunk) {
      const int count = minimum(kChunk, end - done);
      // The steps form a chain, so all that does not depend on the state is done first: where an
      // episode would begin, and the random action, if any.
      team.each_lane(round_up(count, kLaneMultiple), [&](int i) {
        const auto draw = stream.draw(count_from<typename Team::Int>(done + i));
        store(&words[i], to_word(mdp.any_live_state(draw.x)));
        store(&words[i + kChunk],
              to_word(unit_uniform(draw.y) <= exploration ? uniform_below(draw.z, mdp.tickets())
                                                          : splat<typename Team::Int>(-1)));
        store(&words[i + 2 * kChunk], draw.w);
      });
      team.once([&] {
        // Copies need not be read again after each store below.
        const TabularPlayer own = *this;
        Place here = *place;
        TACIT_UNROLL_NEVER
        for (int i = 0; i < count; ++i) {
          if (here.ends_episode(episode_steps)) {
            here.state = to_int(words[i]);
            here.episode_step = 0;
            here.episodes = to_int(to_word(here.episodes) + 1);
          }
          int action = to_int(words[i + kChunk]);
          if (action < 0) {
            action = greedy<float>(values.at(0, here.state), values.stride, own.mdp.sizes.actions)
                         .action;
          } else {
            action = own.mdp.action_for(here.state, action);
          }
          const auto step = own.mdp.step(here.state, action, words[i + 2 * kChunk]);
          own.ring[here.ring_slot] = {here.state, action, step.next, step.reward};
          here = {step.next, here.episode_step + 1,
                  here.ring_slot + 1 == own.ring_size ? 0 : here.ring_slot + 1, here.episodes};
        }
        *place = here;
      });
    }
  }
};

}  // namespace tacit
