// PPO with the clipped ratio (Schulman et al. 2017) in a finite MDP, with or without DP-SGD.
//
// Within a round neither net reads the other, so each takes all its updates in turn, in one
// scratch. Both draw the same batches, as the accountant assumes.
//
// An example's loss is -ratio * advantage - entropy_weight * entropy. Its gradient by the logits is
// c * (e_action - policy) + h, where only the number c depends on more than the state and action.
// Three products per cell therefore give the exact norm of any example's gradient.
//
//   outputs  [action][state]  the actor's logits, then its policy, then the deltas; or the critic's
//   norms    [row][state]     those products; Scratch names the rows
#pragma once

#include "kernels/kernel.h"
#include "kernels/tabular/four_action_norms.h"
#include "kernels/tabular/ppo_rounds.h"
#include "kernels/tabular/table_learner.h"
#include "nets/initialize.h"

namespace tacit {

struct TabularPpo {
  static constexpr const char* kName = "lake-ppo";
  static constexpr bool kTakesWideBlocks = true;

  static constexpr int kActionGroup = 4;  // Norms are measured for so many actions at a time.

  enum Role { kActor, kCritic, kRoles };

  struct Part {
    Mlp net;  // The critic's is no larger than the actor's.
    NormalWeights weights;
    Optimizer optimizer;
    Privacy privacy;
  };

  struct Settings {
    Key key;
    MdpSizes sizes;
    Part parts[kRoles];
    RoundSettings round;
    float ratio_clip = 0;
    float entropy_weight = 0;
    float error_scale = 1;          // The size of an ordinary advantage; it places the fixed point.
    float value_limit = kInfinity;  // A value this large means that training diverged.
    int rounds = 0;
    int updates_per_round = 0;
    int batch = 0;  // Expected.

    TACIT_INLINE int floats_per_part() const { return parts[kActor].net.parameters; }
  };

  struct Task {
    Settings settings;
    const PackedMdp* mdp = nullptr;
  };

  struct Memory {
    PpoRound round;
    float* parameters;  // The actor's, then the critic's; the moments likewise.
    Moments moments;
    std::int64_t* overflows;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : round(arena, settings.sizes, settings.round),
          parameters(arena.take<float>(std::size_t{kRoles} * settings.floats_per_part())),
          moments(arena, kRoles * settings.floats_per_part()),
          overflows(arena.take<std::int64_t>(1)) {}
  };

  // With g(d) the gradient for the output direction d, the rows of `norms` are
  // |g(e_action - policy)| per action, then |g(h)|, then g(e_action - policy) . g(h) per action.
  // `sums` has the first two kinds. The critic uses the first row of each.
  struct Scratch : TableScratch {
    Matrix entropy_slopes;  // h, as [action][state].

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : TableScratch(
              arena, settings.parts[kActor].net,
              {directions(settings.sizes.actions), 2 * settings.sizes.actions + 1,
               settings.sizes.actions + 1, round_up(settings.sizes.states, kLaneMultiple)}),
          entropy_slopes(arena.matrix(settings.sizes.actions, activations.columns)) {}

    TACIT_INLINE static int directions(int actions) {
      using Four = FourActionNorms<float>;
      return actions == Four::kActions ? Four::kOthers : kActionGroup + 1;
    }
  };

  struct Result {
    std::vector<float> actor, critic;
    Policy policy;  // The likeliest action.
    bool diverged = false;
  };

  // Step 0 has no updates. It only leaves the first round its policy and values.
  static Extent extent(const Settings& settings) { return {1 + settings.rounds, 1, 1}; }
  static Mlp& main_net(Settings& settings) { return settings.parts[kActor].net; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.round.mdp.upload(port, *task.mdp);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const Learner<Team> learner{team, settings, memory, scratch};
    if (slice.begin == 0) learner.initialize();
    for (int step = slice.begin; step < slice.end; ++step) {
      const int round = step - 1;
      const int updates = round < 0 ? 0 : settings.updates_per_round;
      if (round >= 0)
        memory.round.play(team, settings.round, {settings.key, Purpose::kStep, round});
      TACIT_UNROLL_NEVER
      for (int role = 0; role < kRoles; ++role) learner.train(role, round * updates, updates);
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const Matrix& table = memory.round.policy;
    const int actions = settings.sizes.actions;
    const std::vector<float> policy =
        port.read(table.data, std::size_t{1} * actions * table.stride);
    Result result{port.read(memory.parameters, settings.floats_per_part()),
                  port.read(memory.parameters + settings.floats_per_part(),
                            settings.parts[kCritic].net.parameters),
                  {}};
    for (int state = 0; state < settings.sizes.states; ++state) {
      result.policy.push_back(greedy<float>(&policy[state], table.stride, actions).action);
    }
    result.diverged =
        port.read(memory.overflows, 1)[0] > 0 || !all_finite(policy) ||
        !all_below(port.read(memory.round.values, settings.sizes.states), settings.value_limit) ||
        !all_finite(result.actor) || !all_finite(result.critic);
    return result;
  }

 private:
  template <class Team>
  struct Learner {
    using Real = typename Team::Real;

    Team team;
    const Settings& settings;
    const Memory& memory;
    const Scratch& scratch;

    TACIT_TEAM void initialize() const {
      TACIT_UNROLL_NEVER
      for (int role = 0; role < kRoles; ++role) {
        const Part& part = settings.parts[role];
        initialize_normal(team, part.net, part.weights, settings.key,
                          role == kActor ? Purpose::kWeights : Purpose::kCriticWeights,
                          memory.parameters + role * settings.floats_per_part());
      }
      clear(team, memory.moments, kRoles * settings.floats_per_part());
      memory.round.initialize(team, settings.round);
      team.once([&] { *memory.overflows = 0; });
    }

    // Takes one net's updates of a round, and leaves its outputs for the next round.
    TACIT_TEAM void train(int role, int first_update, int updates) const {
      const Part& part = settings.parts[role];
      const int offset = role * settings.floats_per_part();
      const Matrix outputs = outputs_of(part.net, scratch.activations);
      team.copy(scratch.parameters, memory.parameters + offset, part.net.parameters);
      for (int update = first_update;; ++update) {
        forward(team, part.net, scratch.parameters, scratch.no_input(), scratch.activations);
        if (role == kActor) take_softmax(outputs);
        if (update == first_update + updates) break;
        if (role == kActor) {
          if (part.privacy.clips()) measure_actor(outputs);
          sum_actor_deltas(outputs, update);
        } else {
          if (part.privacy.clips()) measure_critic();
          sum_critic_deltas(outputs, update);
        }
        const Purpose noise = role == kActor ? Purpose::kGradientNoise : Purpose::kCriticNoise;
        descend_privately(team, part.net, part.optimizer, part.privacy, settings.batch,
                          {settings.key, noise, update}, scratch, memory.moments.from(offset));
      }
      team.copy(memory.parameters + offset, scratch.parameters, part.net.parameters);
      team.each_cell(part.net.last().outputs, outputs.columns,
                     [&]<class Wide>(int row, int state, Wide /*lanes*/) {
                       const Wide output = load<Wide>(outputs.at(row, state));
                       if (role == kActor) store(memory.round.policy.at(row, state), output);
                       if (role == kCritic) store(memory.round.values + state, output);
                     });
    }

    // Replaces the logits by the policy, and finds h = entropy_weight * p * (ln p + entropy).
    TACIT_TEAM void take_softmax(const Matrix& outputs) const {
      const int actions = settings.sizes.actions;
      memory.round.mdp.bar_gaps(team, outputs);
      team.each_lane(outputs.columns, [&](int state) {
        const Real largest = greedy<Real>(outputs.at(0, state), outputs.stride, actions).value;
        Real sum{};
        Real weighted{};
        for (int action = 0; action < actions; ++action) {
          const Real logit = load<Real>(outputs.at(action, state)) - largest;
          const Real weight = logit == kBarred ? Real{} : exponential(logit);
          store(outputs.at(action, state), weight);
          store(scratch.entropy_slopes.at(action, state), logit);
          sum += weight;
          weighted += weight * logit;
        }
        const Real share = 1.0F / sum;
        for (int action = 0; action < actions; ++action) {
          const Real probability = load<Real>(outputs.at(action, state)) * share;
          float* slope = scratch.entropy_slopes.at(action, state);
          store(outputs.at(action, state), probability);
          store(slope,
                settings.entropy_weight * probability * (load<Real>(slope) - weighted * share));
        }
      });
    }

    TACIT_TEAM void measure_actor(const Matrix& policy) const {
      const int actions = settings.sizes.actions;
      team.each_wide(policy.columns, [&]<class Wide>(int state, Wide /*lanes*/) {
        if (actions == FourActionNorms<Wide>::kActions) {
          return FourActionNorms<Wide>(policy, scratch.entropy_slopes, state)
              .measure(settings.parts[kActor].net, scratch);
        }
        for (int first = 0; first < actions; first += kActionGroup) {
          const auto products = scratch.products<Wide, kActionGroup + 1, kActionGroup>(
              settings.parts[kActor].net, state, [&](int d, int output) {
                if (d == kActionGroup) return load<Wide>(scratch.entropy_slopes.at(output, state));
                return (first + d == output ? 1.0F : 0.0F) - load<Wide>(policy.at(output, state));
              });
          store(scratch.norms.at(actions, state),
                square_root(products.of[kActionGroup][kActionGroup]));
          TACIT_UNROLL
          for (int d = 0; d < kActionGroup; ++d) {
            if (first + d >= actions) break;
            store(scratch.norms.at(first + d, state), square_root(products.of[d][d]));
            store(scratch.norms.at(actions + 1 + first + d, state), products.of[d][kActionGroup]);
          }
        }
      });
    }

    TACIT_TEAM void measure_critic() const {
      team.each_wide(scratch.work.columns, [&]<class Wide>(int state, Wide /*lanes*/) {
        const auto products =
            scratch.products<Wide, 1>(settings.parts[kCritic].net, state,
                                      [](int /*d*/, int /*output*/) { return splat<Wide>(1.0F); });
        store(scratch.norms.at(0, state), square_root(products.of[0][0]));
      });
    }

    TACIT_TEAM BatchSums<Team> empty_sums(int rows, const Privacy& privacy) const {
      return {team,           scratch,         rows, minimum(settings.error_scale, privacy.clip),
              settings.batch, memory.overflows};
    }

    template <class Visit>
    TACIT_TEAM void each_example(int update, Visit visit) const {
      each_poisson_sample(team, {settings.key, Purpose::kBatch, update}, settings.round.steps,
                          settings.batch, scratch.positions,
                          [&](int record) { visit(memory.round.examples[record]); });
    }

    // Where the policy is nearly certain, a huge c can have a tiny gradient. Terms are therefore
    // summed in units of gradient norm, which the clip bounds.
    TACIT_TEAM void sum_actor_deltas(const Matrix& policy, int update) const {
      const int actions = settings.sizes.actions;
      const Privacy privacy = settings.parts[kActor].privacy;
      const auto norm = [&](int row, int state) {
        return privacy.clips() ? *scratch.norms.at(row, state) : 1.0F;
      };
      const BatchSums<Team> sums = empty_sums(actions + 1, privacy);
      each_example(update, [&](PpoRound::Example example) {
        const int state = example.state;
        const float ratio =
            *policy.at(example.action, state) / *memory.round.policy.at(example.action, state);
        const float moved = example.advantage > 0 ? ratio - 1.0F : 1.0F - ratio;
        const float c = moved > settings.ratio_clip ? 0.0F : -example.advantage * ratio;
        const float own = c * norm(example.action, state);
        const float entropy = norm(actions, state);
        float factor = 1;
        if (privacy.clips()) {
          const float crossed = c * *scratch.norms.at(actions + 1 + example.action, state);
          const float square = own * own + 2 * crossed + entropy * entropy;
          factor = clip_factor(square_root(maximum(square, 0.0F)), privacy.clip);
        }
        sums.add(example.action, state, factor * own);
        sums.add(actions, state, factor * entropy);
      });
      team.each_lane(policy.columns, [&](int state) {
        const auto mean = [&](int row) {
          if (!privacy.clips()) return sums.mean(row, state);
          const Real unit = load<Real>(scratch.norms.at(row, state));
          return unit > 0.0F ? sums.mean(row, state) / unit : Real{};
        };
        const Real entropy = mean(actions);
        // The delta is the sum over actions of mean * (e_action - policy). The actions before and
        // after each one are summed apart, so that no large terms cancel.
        Real before{};
        for (int action = 0; action < actions; ++action) {
          const Real own = mean(action);
          const Real probability = load<Real>(policy.at(action, state));
          float* partial = scratch.entropy_slopes.at(action, state);
          store(partial,
                entropy * load<Real>(partial) + own * (1.0F - probability) - before * probability);
          store(scratch.norms.at(action, state), own);
          before += own;
        }
        Real after{};
        for (int action = actions - 1; action >= 0; --action) {
          float* delta = policy.at(action, state);
          store(delta,
                load<Real>(scratch.entropy_slopes.at(action, state)) - after * load<Real>(delta));
          after += load<Real>(scratch.norms.at(action, state));
        }
      });
    }

    TACIT_TEAM void sum_critic_deltas(const Matrix& values, int update) const {
      const Privacy privacy = settings.parts[kCritic].privacy;
      const BatchSums<Team> errors = empty_sums(1, privacy);
      each_example(update, [&](PpoRound::Example example) {
        float error = *values.at(0, example.state) - example.goal;
        if (privacy.clips())
          error = clamp_magnitude(error, privacy.clip / *scratch.norms.at(0, example.state));
        errors.add(0, example.state, error);
      });
      team.each_lane(values.columns,
                     [&](int state) { store(values.at(0, state), errors.mean(0, state)); });
    }
  };
};

}  // namespace tacit
