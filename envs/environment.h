// What a world is: a plain struct that says how an episode begins, how it goes on and what an agent
// sees of it. Its data members are its parameters.
//
//   kObservations, kActions, kMaxSteps   its sizes
//   State                                plain data
//   reset(random) -> State
//   step(state, action, random) -> Outcome
//   observe(state, out)                  writes kObservations floats
//
// A world with continuous actions has kActionSize, kActionLow and kActionHigh in place of kActions.
// The kernels own time-outs and resets. A world may add more, which they use if it is there; the
// concepts at the end of this file say what. A user's file includes this as <tacit/environment.h>.
#pragma once

#include <type_traits>

#include "core/random.h"

// Marks a function that the kernels call, on a CPU or on a GPU.
#define TACIT_FN TACIT_INLINE

// Follows a world, and names the members that settings may change. envs/world_facts.h reads it.
#define TACIT_ENVIRONMENT(World, ...)                                  \
  World* tacit_declared_world(World*);                                 \
  template <class Visit>                                               \
  void tacit_list_parameters(World*, Visit tacit_visit) {              \
    struct Members : World {                                           \
      void tacit_list(Visit& tacit_visitor) {                          \
        tacit_visitor(*this, #__VA_ARGS__ __VA_OPT__(, ) __VA_ARGS__); \
      }                                                                \
    };                                                                 \
    Members{}.tacit_list(tacit_visit);                                 \
  }

namespace tacit {

constexpr int kMaxMeasures = 4;
constexpr int kMaxActionSize = 32;

struct Outcome {
  float reward = 0;
  bool terminated = false;            // Nothing follows. Running out of time is no termination.
  float measures[kMaxMeasures] = {};  // Those that the world's kMeasures names.
};

// For a step that is written over lanes.
template <class Real>
struct OutcomeOf {
  Real reward = {};
  FlagOf<Real> terminated = {};
  Real measures[kMaxMeasures] = {};
};

// The draws of one instance of a world at one step. There is no end to them, and how many a world
// takes changes no other instance or step.
template <class Real>
class RandomOf {
 public:
  using Word = decltype(to_word(IntOf<Real>{}));

  TACIT_INLINE RandomOf(const Stream& stream, int first_instance)
      : key_(stream.key),
        counter_(stream.counter(count_from<IntOf<Real>>(first_instance))),
        unused_(encrypted_counter()),
        agent_words_{unused_.z, unused_.w} {}

  // In (0, 1].
  TACIT_INLINE Real uniform() { return unit_uniform(word()); }
  TACIT_INLINE Real uniform(float low, float high) { return low + (high - low) * uniform(); }
  // From 0 to count - 1.
  TACIT_INLINE IntOf<Real> below(int count) { return uniform_below(word(), count); }

  TACIT_INLINE Real normal() {
    has_spare_normal_ = !has_spare_normal_;
    if (!has_spare_normal_) return spare_normal_;
    const Word radius = word();
    const NormalPair<Real> pair = normal_pair(radius, word());
    spare_normal_ = pair.second;
    return pair.first;
  }

  // Two words are kept from the world for the agent's choice, which saves it a round of Philox.
  TACIT_INLINE Word agent_word(int index) const { return agent_words_[index]; }

  // Draws that the world never gets, for an agent that needs more than two words.
  TACIT_INLINE RandomOf for_agent() const {
    RandomOf own = *this;
    own.counter_.w = splat<Word>(1U << 31U);
    own.unused_count_ = 0;
    own.has_spare_normal_ = false;
    return own;
  }

  // The draws that are left to one instance. Taking them takes none from the lanes.
  TACIT_INLINE RandomOf<float> of_lane(int lane) const { return {*this, lane}; }

 private:
  template <class Other>
  friend class RandomOf;

  template <class Lanes>
  TACIT_INLINE RandomOf(const RandomOf<Lanes>& all, int lane)
      : key_(all.key_),
        counter_(all.counter_.of_lane(lane)),
        unused_(all.unused_.of_lane(lane)),
        agent_words_{all.agent_words_[0][lane], all.agent_words_[1][lane]},
        spare_normal_(all.spare_normal_[lane]),
        unused_count_(all.unused_count_),
        has_spare_normal_(all.has_spare_normal_) {}

  TACIT_INLINE Draw<Word> encrypted_counter() const {
    Draw<Word> block[1] = {counter_};
    philox(block, key_);
    return block[0];
  }

  TACIT_INLINE Word word() {
    if (unused_count_ == 0) {
      counter_.w += 1;
      unused_ = encrypted_counter();
      unused_count_ = 4;
    }
    const Word next = unused_.x;
    unused_ = {unused_.y, unused_.z, unused_.w, next};
    --unused_count_;
    return next;
  }

  Key key_;
  Draw<Word> counter_;
  Draw<Word> unused_;
  Word agent_words_[2];
  Real spare_normal_{};
  int unused_count_ = 2;
  bool has_spare_normal_ = false;
};

using Random = RandomOf<float>;

// Numbers from a user's file, which a world's file knows as tacit::Table. tacit's own sources have
// another Table, that of results.
class WorldTable {
 public:
  WorldTable() = default;
  TACIT_INLINE WorldTable(const float* cells, int rows, int columns)
      : cells_(cells), rows_(rows), columns_(columns) {}

  TACIT_INLINE int rows() const { return rows_; }
  TACIT_INLINE int columns() const { return columns_; }
  // A place outside the table gives NaN, so that a wrong index cannot reach a held-out row.
  TACIT_INLINE float at(int row, int column) const {
    const bool is_inside = row >= 0 && row < rows_ && column >= 0 && column < columns_;
    return is_inside ? cells_[row * columns_ + column] : NAN;
  }
  TACIT_INLINE const float* data() const { return cells_; }

 private:
  const float* cells_ = nullptr;
  int rows_ = 0, columns_ = 0;
};

// How many numbers an action has, or 0 where it is one of kActions.
template <class Env>
constexpr int kActionSizeOf = 0;
template <class Env>
requires requires { Env::kActionSize; }
constexpr int kActionSizeOf<Env> = Env::kActionSize;

// How many outputs a policy's net has.
template <class Env>
constexpr int kPolicyOutputs = kActionSizeOf<Env>;
template <class Env>
requires requires { Env::kActions; }
constexpr int kPolicyOutputs<Env> = Env::kActions;

// What a world's step takes: the number of one of its kActions, or numbers within their bounds.
template <class Env, class Real = float>
using ActionOf = std::conditional_t<kActionSizeOf<Env> != 0, const Real*, IntOf<Real>>;

template <class Env>
concept Environment = std::is_trivially_copyable_v<Env> &&
    std::is_trivially_copyable_v<typename Env::State> &&
    requires(const Env env, typename Env::State state, Random random, float* out) {
  requires(Env::kObservations > 0 && kPolicyOutputs<Env> > 0 && Env::kMaxSteps > 0);
  state = env.reset(random);
  env.step(state, ActionOf<Env>{}, random).reward;
  env.observe(state, out);
};

// A world that only ever times out may return a type without `terminated`, and is then spared the
// bookkeeping.
template <class Env>
concept Terminates = requires(const Env env, typename Env::State state, Random random) {
  env.step(state, ActionOf<Env>{}, random).terminated;
};

// It says that its step and observe are templates over lanes, and that StateOf<Real> holds nothing
// but Reals. A CPU can then step several instances at once.
template <class Env>
concept StepsOverLanes = requires {
  requires Env::kStepsOverLanes;
};

// kMeasures names numbers beside the reward that are summed over an episode. A step returns them in
// an array `measures`.
template <class Env>
constexpr int kMeasureCount = 0;
template <class Env>
requires requires { Env::kMeasures; }
constexpr int kMeasureCount<Env> = std::extent_v<decltype(Env::kMeasures)>;

// view(state, out) writes the kViewed numbers that an eavesdropper sees after a step. In a world
// without them, the eavesdropper sees the observations.
template <class Env>
constexpr int kViewedOf = 0;
template <class Env>
requires requires { Env::kViewed; }
constexpr int kViewedOf<Env> = Env::kViewed;

// kScales has a typical size for each observation. It is for a private learner, which may not
// measure them.
template <class Env>
concept HasScales = requires {
  Env::kScales;
};

// kl is KL(next state | action || next state | other) in nats.
template <class Env>
concept HasExactKl = kActionSizeOf<Env>
== 0 && requires(const Env env, typename Env::State state) { env.kl(state, 0, 0); };

// log_ratio is the logarithm of the ratio of those two likelihoods, at the next state that `action`
// and these draws lead to.
template <class Env>
concept HasLogRatio = requires(const Env env, typename Env::State state, Random random) {
  env.log_ratio(state, 0, 0, random);
};

// A policy can be a table of kTableWords words, which table_action reads.
template <class Env>
concept HasPolicyTable = requires(const std::int32_t* table, typename Env::State state) {
  Env::table_action(table, state);
};

// Each state lies in one of kCells cells, between which transitions are counted.
template <class Env>
concept HasCells = requires(typename Env::State state) {
  Env::cell(state);
};

}  // namespace tacit
