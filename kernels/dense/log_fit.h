// Fits nets to a log by DP-SGD over users. A step takes each user with one probability, and a user
// moves the summed gradient by at most 1. The kernel's draws come from its key and are no secret:
// privacy/fitted_nets.h runs the same learner for a release.
//
//   habit    features -> the logged action. Alone, and without a clip, this is behaviour cloning
//   change   features, action -> the mean and the spread of each feature's change
//   outcome  of a bandit: features -> each action's reward
//            of a model: features, action -> the reward, and the logits of an ending and of the
//            features being like the log's
#pragma once

#include "kernels/dense/log_batch.h"
#include "kernels/kernel.h"
#include "nets/clipping.h"
#include "nets/initialize.h"
#include "nets/policy_head.h"
#include "nets/sums.h"
#include "nets/trainable.h"

namespace tacit {

enum LogRole { kHabit, kChange, kOutcome, kLogRoles };
enum ModelOutput { kRewardOutput, kEndOutput, kLikenessOutput, kModelOutputs };

// An untrained net takes endings to be rare.
template <class Real>
TACIT_INLINE Real ending_chance(Real output) {
  return logistic(2.0F * output - 4.0F);
}

struct LogNet {
  Mlp net;         // Of depth 0 if the learner has no use for it.
  int offset = 0;  // Among all the parameters.
  float rate = 0;  // Adam's, which falls linearly to 0.
  // A user's gradient is multiplied by share / max(norm, clip). The shares' squares sum to 1.
  float share = 1, clip = 1;
};

struct LogFitSettings {
  Key key;
  LogRows log;
  LogShape shape;
  LogNet nets[kLogRoles];
  int parameters = 0;
  int members = 0;  // How many of the log's users it learns from.
  int steps = 0;
  float sample_rate = 1;
  float sigma = 0;
  // A bandit's errors count up to the bound. These weights are of one row of a model's log, and of
  // the mean over a user's rows of a bandit's.
  float reward_bound = 1, reward_weight = 1, end_weight = 1;
};

struct LogFitScratch {
  float *parameters, *gradient, *sum;  // `gradient` is one user's.
  BatchInput* inputs;
  std::int32_t* places;
  Summer summer;
  Matrix batch, activations;
  Matrix unit_deltas, norms;  // For a bandit. The last row of `norms` is of the whole gradient.

  TACIT_INLINE LogFitScratch(Arena& arena, const LogFitSettings& settings)
      : parameters(arena.take<float>(settings.parameters)),
        gradient(arena.take<float>(settings.parameters)),
        sum(arena.take<float>(settings.parameters)),
        inputs(arena.take<BatchInput>(settings.shape.inputs())),
        places(arena.take<std::int32_t>(kLogColumns)),
        summer(arena),
        batch(arena.matrix(settings.shape.inputs() + 1, kLogColumns)),
        activations(
            arena.matrix(largest_of(settings.nets[kHabit].net.rows, settings.nets[kChange].net.rows,
                                    settings.nets[kOutcome].net.rows),
                         kLogColumns)),
        unit_deltas(arena.matrix(
            settings.shape.needs_planning() ? 0 : settings.nets[kOutcome].net.rows, kLogColumns)),
        norms(arena.matrix(settings.nets[kOutcome].net.depth + 1, kLogColumns)) {}
};

template <class Team>
struct LogLearner {
  using Real = typename Team::Real;

  Team team;
  const LogFitSettings& settings;
  const LogFitScratch& scratch;

  TACIT_TEAM void start(float* parameters, const Moments& moments) const {
    TACIT_UNROLL_NEVER
    for (int role = 0; role < kLogRoles; ++role) {
      const LogNet& own = settings.nets[role];
      if (own.net.depth == 0) continue;
      const float first = 0.7F / square_root(to_real(own.net.layers[0].inputs));
      initialize_normal(team, own.net, {own.net.depth > 1 ? first : 0, 1, 0, 0.3F},
                        {settings.key.low + role, settings.key.high}, Purpose::kWeights,
                        parameters + own.offset);
    }
    clear(team, moments, settings.parameters);
  }

  TACIT_TEAM Matrix fetch(int user, Key key) const {
    return fetch_user(team, settings.log, settings.shape, scratch.inputs, user,
                      {key, Purpose::kBatch, 0}, scratch.places, scratch.batch);
  }

  TACIT_TEAM Matrix run(int role, const Matrix& batch) const {
    const LogNet& own = settings.nets[role];
    return forward(team, own.net, scratch.parameters + own.offset, batch,
                   beside(batch, scratch.activations));
  }

  // Leaves the user's gradient in the scratch. It depends on the weights, the key and that user's
  // rows, of which there must be one.
  TACIT_TEAM void find_gradient(int user, Key key) const {
    const Matrix batch = fetch(user, key);
    const float per_row = 1 / to_real(settings.log.rows_of(user));
    // A model's outcome net has a second pass, over blurred copies of the rows.
    const int passes = kLogRoles + (settings.shape.needs_planning() ? 1 : 0);
    TACIT_UNROLL_NEVER
    for (int pass = 0; pass < passes; ++pass) {
      const int role = minimum<int>(pass, kOutcome);
      const LogNet& own = settings.nets[role];
      if (own.net.depth == 0) continue;
      if (pass > role) blur(batch, key);
      const Matrix outputs = run(role, batch);
      if (role == kOutcome && !settings.shape.needs_planning()) {
        store_bandit_deltas(batch, outputs, per_row);
      } else {
        team.each_lane(batch.columns, [&](int column) {
          if (role == kHabit) return store_habit_deltas(batch, outputs, column, per_row);
          if (role == kChange) return store_change_deltas(batch, outputs, column, per_row);
          store_outcome_deltas(batch, outputs, column, per_row, pass > role);
        });
      }
      float* const gradient = scratch.gradient + own.offset;
      backward(team, own.net, scratch.parameters + own.offset, batch,
               beside(batch, scratch.activations), gradient,
               pass > role ? Write::kAdd : Write::kReplace);
      if (role == kOutcome && pass + 1 < passes) continue;
      const float norm = scratch.summer.norm(team, gradient, own.net.parameters);
      const float factor = own.share / maximum(norm, own.clip);
      team.map(
          own.net.parameters, [=](auto& slope) { slope *= factor; }, gradient);
    }
  }

  // Moves the weights against the sum, which has its noise by now. Adam needs no mean, and so no
  // count of the users.
  TACIT_TEAM void take_step(int step, const Moments& moments) const {
    TACIT_UNROLL_NEVER
    for (const LogNet& own : settings.nets) {
      descend(team, {Optimizer::Rule::kAdam, own.rate, settings.steps}, step,
              scratch.parameters + own.offset, scratch.sum + own.offset, moments.from(own.offset),
              own.net.parameters);
    }
  }

 private:
  TACIT_INLINE static Matrix beside(const Matrix& batch, const Matrix& room) {
    return {room.data, batch.columns, room.stride};
  }

  TACIT_TEAM Real weight_of(const Matrix& batch, int column) const {
    return load<Real>(batch.at(settings.shape.weight(), column));
  }

  TACIT_TEAM void blur(const Matrix& batch, Key key) const {
    constexpr float kBlur = 0.5F;
    team.each_cell(settings.shape.features, batch.columns,
                   [&]<class Wide>(int row, int column, Wide /*lanes*/) {
                     if (scratch.inputs[row].name != 0) return;
                     const auto draw = Stream{key, Purpose::kBatch, 1 + row}.draw(
                         count_from<IntOf<Wide>>(column));
                     add(batch.at(row, column), kBlur * normal_pair(draw.x, draw.y).first);
                   });
  }

  // Of the cross-entropy, or of half the squared error.
  TACIT_TEAM void store_habit_deltas(const Matrix& batch, const Matrix& outputs, int column,
                                     float per_row) const {
    const LogShape& shape = settings.shape;
    const Real weight = weight_of(batch, column) * per_row;
    const Matrix taken = batch.from_row(shape.features);
    typename Team::Int action{};
    Real is_named{};
    TACIT_UNROLL_NEVER
    for (int i = 0; i < shape.actions; ++i) {
      const Real given = load<Real>(taken.at(i, column));
      if (shape.is_continuous)
        store(outputs.at(i, column), weight * (load<Real>(outputs.at(i, column)) - given));
      action += to_int(given) * i;
      is_named += given;
    }
    if (!shape.is_continuous)
      Categorical<Real>(outputs, shape.actions, column)
          .store_deltas(action, weight * is_named, Real{});
  }

  // An error counts in units of the spread, so a certain world is fitted as by the absolute error,
  // and one with chance in it by its mean. What follows an ending is not read.
  TACIT_TEAM void store_change_deltas(const Matrix& batch, const Matrix& outputs, int column,
                                      float per_row) const {
    constexpr float kLeastSpread = 0.05F, kFarthest = 3, kSpreadWeight = 0.3F;
    constexpr float kDeviationPerError = 1.25F;  // Of a normal number, over its mean size.
    const LogShape& shape = settings.shape;
    const Real weight =
        weight_of(batch, column) * per_row * (1.0F - load<Real>(batch.at(shape.ends(), column)));
    TACIT_UNROLL_NEVER
    for (int i = 0; i < shape.features; ++i) {
      const BatchInput& input = scratch.inputs[i];
      const Real change =
          load<Real>(batch.at(shape.next() + i, column)) - load<Real>(batch.at(i, column));
      const Real error = load<Real>(outputs.at(i, column)) - change / input.change;
      const Real spread = load<Real>(outputs.at(shape.features + i, column));
      // The change of a name's input is a probability, which a rare change must move in full.
      const Real unit =
          input.name != 0 ? splat<Real>(1 / kFarthest) : maximum(spread, Real{}) + kLeastSpread;
      store(outputs.at(i, column), weight * clamp_magnitude(error / unit, kFarthest));
      store(
          outputs.at(shape.features + i, column),
          kSpreadWeight * weight *
              clamp_magnitude((spread - kDeviationPerError * magnitude(error)) / unit, kFarthest));
    }
  }

  // Rewards and endings are summed over a user's rows. A mean would overrate short episodes.
  TACIT_TEAM void store_outcome_deltas(const Matrix& batch, const Matrix& outputs, int column,
                                       float per_row, bool is_blurred) const {
    constexpr float kLikenessWeight = 4;
    const LogShape& shape = settings.shape;
    const Real weight = weight_of(batch, column);
    const Real real_weight = is_blurred ? Real{} : weight;
    const auto output = [&](int row) { return load<Real>(outputs.at(row, column)); };
    store(outputs.at(kRewardOutput, column),
          settings.reward_weight * real_weight *
              (output(kRewardOutput) - load<Real>(batch.at(shape.reward(), column))));
    store(outputs.at(kEndOutput, column),
          settings.end_weight * real_weight *
              (ending_chance(output(kEndOutput)) - load<Real>(batch.at(shape.ends(), column))));
    store(outputs.at(kLikenessOutput, column),
          kLikenessWeight * per_row * weight *
              (logistic(output(kLikenessOutput)) - (is_blurred ? 0.0F : 1.0F)));
  }

  // The prediction's gradient is brought to a norm of 1, and then multiplied by the error over its
  // bound. Clipping their product instead would shrink the rare large rewards.
  TACIT_TEAM void store_bandit_deltas(const Matrix& batch, const Matrix& outputs,
                                      float per_row) const {
    const LogShape& shape = settings.shape;
    const LogNet& own = settings.nets[kOutcome];
    const Matrix activations = beside(batch, scratch.activations);
    const Matrix deltas = beside(batch, scratch.unit_deltas);
    const Matrix taken = batch.from_row(shape.features);
    float* const norms = scratch.norms.at(own.net.depth);
    measure_inputs(team, own.net, batch, activations, scratch.norms);
    team.each_cell(
        shape.actions, batch.columns, [&]<class Wide>(int row, int column, Wide /*lanes*/) {
          store(outputs_of(own.net, deltas).at(row, column), load<Wide>(taken.at(row, column)));
        });
    gradient_norms(team, own.net, scratch.parameters + own.offset, activations, scratch.norms,
                   deltas, norms);
    team.each_lane(batch.columns, [&](int column) {
      const Real reward = load<Real>(batch.at(shape.reward(), column));
      const Real weight = settings.reward_weight * per_row * weight_of(batch, column) /
                          maximum(load<Real>(norms + column), splat<Real>(1.0F));
      TACIT_UNROLL_NEVER
      for (int i = 0; i < shape.actions; ++i) {
        const Real error = (load<Real>(outputs.at(i, column)) - reward) / settings.reward_bound;
        store(outputs.at(i, column),
              weight * load<Real>(taken.at(i, column)) * clamp_magnitude(error, 1));
      }
    });
  }
};

struct LogFit {
  static constexpr const char* kName = "log-fit";
  static constexpr bool kTakesWideBlocks = true;

  using Settings = LogFitSettings;
  using Scratch = LogFitScratch;
  using Result = std::vector<float>;  // The parameters.

  struct Task {
    Settings settings;
    std::vector<BatchInput> inputs;
    std::span<const std::uint32_t> members;  // Any of the log's users.
  };

  struct Memory {
    TrainableNet nets;
    BatchInput* inputs;
    std::uint32_t* members;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : nets(arena, settings.parameters),
          inputs(arena.take<BatchInput>(settings.shape.inputs())),
          members(arena.take<std::uint32_t>(settings.members)) {}
  };

  static Extent extent(const Settings& settings) { return {settings.steps, 1, 0, true}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.inputs, task.inputs);
    port.write(memory.members, task.members);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const LogLearner<Team> learner{team, settings, scratch};
    const int count = settings.parameters;
    if (slice.begin == 0) learner.start(memory.nets.parameters, memory.nets.moments);
    team.copy(scratch.parameters, memory.nets.parameters, count);
    team.each(settings.shape.inputs(), [&](int i) { scratch.inputs[i] = memory.inputs[i]; });
    const float gap_scale = settings.sample_rate < 1 ? 1 / log1pf(-settings.sample_rate) : 0;
    for (int step = slice.begin; step < slice.end; ++step) {
      team.each(count, [&](int i) { scratch.sum[i] = 0.0F; });
      // The gaps between the chosen members are geometric.
      for (int drawn = 0, member = -1;; ++drawn) {
        const auto draw = Stream{settings.key, Purpose::kBatch, step}.draw(drawn);
        member += 1 + to_int(minimum(natural_log(unit_uniform(draw.x)) * gap_scale, 1e9F));
        if (member >= settings.members) break;
        const int user = to_int(memory.members[member]);
        if (settings.log.rows_of(user) == 0) continue;
        learner.find_gradient(user, {draw.y, draw.z});
        const float* gradient = scratch.gradient;
        team.map(
            count, [](auto& sum, auto slope) { sum += slope; }, scratch.sum, gradient);
      }
      if (settings.sigma > 0)
        team.add_normals(scratch.sum, count, settings.sigma,
                         {settings.key, Purpose::kGradientNoise, step});
      learner.take_step(step, memory.nets.moments);
    }
    team.copy(memory.nets.parameters, scratch.parameters, count);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.read(memory.nets.parameters, settings.parameters);
  }
};

}  // namespace tacit
