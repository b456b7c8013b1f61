// The steps of a PPO job, which are called ticks to tell them from a world's, and how a large run
// is shared among teams. All of it follows from the run's shape, and so do the run's bits.
#pragma once

#include "kernels/dense/ppo_memory.h"

namespace tacit {

// A run that is not shared does a whole update in kGradient, and has no kSum or kDescend.
enum class PpoStage { kStart, kPlay, kValue, kClose, kGradient, kSum, kDescend };

struct PpoTick {
  PpoStage stage;
  int round;
  int index;  // In kPlay the first time within the round, and from kGradient on the run's update.
};

struct Stretch {
  int begin, end;

  TACIT_INLINE int size() const { return end - begin; }
};

// One of so many parts of `count` items. Every part begins at a multiple of `unit`, and any parts
// that are empty come last.
TACIT_INLINE Stretch part_of(int count, int unit, int part, int parts) {
  const int units = divide_up(count, unit);
  const int each = units / parts;
  const int longer = units - each * parts;
  const auto bound = [&](int own) {
    return minimum((own * each + minimum(own, longer)) * unit, count);
  };
  return {bound(part), bound(part + 1)};
}

// A team of a shared run loads the nets at every tick, and so plays for longer in one.
template <class Env>
TACIT_INLINE int times_per_tick(const PpoSettings<Env>& settings) {
  return settings.is_shared() ? 32 : 1;
}

template <class Env>
TACIT_INLINE int ticks_per_update(const PpoSettings<Env>& settings) {
  return settings.is_shared() ? 3 : 1;
}

template <class Env>
TACIT_INLINE int ticks_of_play(const PpoSettings<Env>& settings) {
  return divide_up(settings.horizon, times_per_tick(settings));
}

template <class Env>
TACIT_INLINE int ticks_per_round(const PpoSettings<Env>& settings) {
  return ticks_of_play(settings) + 2 + settings.updates_per_round() * ticks_per_update(settings);
}

template <class Env>
TACIT_INLINE PpoTick tick_at(const PpoSettings<Env>& settings, int tick) {
  if (tick == 0) return {PpoStage::kStart, 0, 0};
  const int round = (tick - 1) / ticks_per_round(settings);
  const int phase = tick - 1 - round * ticks_per_round(settings);
  const int learnt = phase - ticks_of_play(settings) - 2;
  if (learnt < -2) return {PpoStage::kPlay, round, phase * times_per_tick(settings)};
  if (learnt < 0) return {learnt == -2 ? PpoStage::kValue : PpoStage::kClose, round, 0};
  const int update = learnt / ticks_per_update(settings);
  const int part = learnt - update * ticks_per_update(settings);
  return {part == 0   ? PpoStage::kGradient
          : part == 1 ? PpoStage::kSum
                      : PpoStage::kDescend,
          round, round * settings.updates_per_round() + update};
}

// The setting `shards` for a run of this shape. A shard's gradient is written out and read again,
// which takes a few percent of the time of 256 examples. An update with less work than the least
// here would spend too much of its time at the teams' barriers.
template <class Env>
int shards_for(const PpoSettings<Env>& settings) {
  constexpr int kExamplesPerShard = 256, kMostShards = 64;
  constexpr double kLeastWork = 1 << 23;      // Examples times weights.
  constexpr double kMostGradients = 1 << 26;  // In floats, over all shards.
  const int examples = settings.transitions() / settings.minibatches;
  const double weights = settings.pair.parameters();
  if (examples * weights < kLeastWork) return 0;
  const int most = static_cast<int>(minimum<double>(kMostShards, kMostGradients / weights));
  return maximum(minimum(examples / kExamplesPerShard, most), 1);
}

}  // namespace tacit
