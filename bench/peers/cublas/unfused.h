// The unfused baseline: DQN and PPDQN for many runs at once, as a strided-batched GEMM per product
// and a kernel per element-wise step. It draws the same numbers as the fused kernels.
//
// `Device` gives allocate(count) for zeroed floats, each(count, body), and gemm with the arguments
// of BLAS. A run's matrices are [feature][example], which BLAS sees as examples by features.
#pragma once

#include "kernels/dense/car_kernels.h"

#ifdef __CUDACC__
#define TACIT_PEER_BODY __device__
#else
#define TACIT_PEER_BODY
#endif

namespace tacit::unfused {

// One operand of a batch of products: column-major, with a stride from run to run.
struct Stacked {
  float* data;
  int leading;
  std::int64_t stride;
  bool transposed = false;

  TACIT_INLINE float& at(std::int64_t run, int column, int row) const {
    return data[run * stride + (column * leading + row)];
  }
  Stacked from(int column) const { return {data + column * leading, leading, stride}; }
  Stacked flipped() const { return {data, leading, stride, true}; }
};

template <class Device>
struct Nets {
  Device& device;
  Mlp shape;
  int runs;
  float *parameters = floats(shape.parameters), *gradient = floats(shape.parameters);
  float *first_moments = floats(shape.parameters), *second_moments = floats(shape.parameters);

  float* floats(std::int64_t per_run) const { return device.allocate(runs * per_run); }
  Stacked matrix(int rows, int examples) const {
    return {floats(std::int64_t{rows} * examples), examples, std::int64_t{rows} * examples};
  }
  Stacked weights(float* all, const Layer& layer) const {
    return {all + layer.weights, layer.stride, shape.parameters};
  }

  void initialize(Key key, Purpose purpose) const {
    for (int index = 0; index < shape.depth; ++index) {
      const Layer layer = shape.layers[index];
      const Stacked own = weights(parameters, layer);
      const int count = (layer.inputs + 1) * layer.outputs;
      device.each(runs * count, [=] TACIT_PEER_BODY(int i) {
        const Key run_key{key.low + i / count, key.high};
        const float uniform = unit_uniform(Stream{run_key, purpose, index}.draw(i % count).x);
        // The biases follow the weights as one more row.
        own.at(i / count, i % count / layer.outputs, i % layer.outputs) =
            (2 * uniform - 1) / square_root(to_real(layer.inputs));
      });
    }
  }

  Stacked forward(float* all, Stacked input, const Stacked& activations) const {
    const int examples = activations.leading;
    for (int index = 0; index < shape.depth; ++index) {
      const Layer layer = shape.layers[index];
      const Stacked own = weights(all, layer);
      const Stacked output = input = multiply(examples, layer.outputs, layer.inputs, input,
                                              own.flipped(), activations.from(layer.row));
      const float floor = output_floor(shape, index);
      const int count = layer.outputs * examples;
      device.each(runs * count, [=] TACIT_PEER_BODY(int i) {
        float& value = output.at(i / count, 0, i % count);
        value = maximum(value + own.at(i / count, layer.inputs, i % count / examples), floor);
      });
    }
    return input;
  }

  // `deltas` is shaped like `activations`, with the outputs' deltas in place.
  void backward(const Stacked& input, const Stacked& activations, const Stacked& deltas) const {
    const int examples = activations.leading;
    for (int index = shape.depth - 1; index >= 0; --index) {
      const Layer layer = shape.layers[index];
      const Stacked delta = deltas.from(layer.row);
      const Stacked below = index > 0 ? activations.from(shape.layers[index - 1].row) : input;
      const Stacked slopes = multiply(layer.outputs, layer.inputs, examples, delta.flipped(), below,
                                      weights(gradient, layer));
      multiply(layer.outputs, 1, examples, delta.flipped(), ones, slopes.from(layer.inputs));
      if (index == 0) return;
      const Stacked passed =
          multiply(examples, layer.inputs, layer.outputs, delta, weights(parameters, layer),
                   deltas.from(shape.layers[index - 1].row));
      const int count = layer.inputs * examples;
      device.each(runs * count, [=] TACIT_PEER_BODY(int i) {
        if (below.at(i / count, 0, i % count) <= 0) passed.at(i / count, 0, i % count) = 0;
      });
    }
  }

  void descend(const Optimizer& adam, int update) const {
    const double left = adam.decay_updates > 0 ? 1 - 1.0 * update / adam.decay_updates : 1;
    const auto step = static_cast<float>(adam.rate * left / (1 - std::pow(0.9, update + 1)));
    const auto correction = static_cast<float>(1 / (1 - std::pow(0.999, update + 1)));
    float *weight = parameters, *slope = gradient, *first = first_moments, *second = second_moments;
    device.each(runs * shape.parameters, [=] TACIT_PEER_BODY(int i) {
      first[i] = 0.9F * first[i] + 0.1F * slope[i];
      second[i] = 0.999F * second[i] + 0.001F * slope[i] * slope[i];
      weight[i] -= step * first[i] / (square_root(second[i] * correction) + 1e-8F);
    });
  }

  Stacked multiply(int rows, int columns, int depth, const Stacked& left, const Stacked& right,
                   const Stacked& result) const {
    device.gemm(rows, columns, depth, left, right, result, runs);
    return result;
  }

  Stacked ones = {};  // A column of them, as long as any batch, that all runs share.
};

// Run i has the settings' key with i added to its low word. It takes the default forms alone: one
// car, ReLU, Adam, the Huber loss, scaled inputs and one step of the next-state discriminator.
template <class Device>
struct Training {
  enum Field { kState = 0, kNextState = 2, kAction = 4, kReward, kPlainFields };
  static constexpr int kFields = 8;  // The plain ones, and where A would have gone.

  Device& device;
  Ppdqn::Settings settings;
  int runs;
  float* reference;  // A net per run; null for plain DQN.
  int batch = settings.agent.batch;
  int slots = settings.agent.stored_after(settings.agent.steps());
  Nets<Device> q{device, settings.agent.net, runs};
  Nets<Device> theta{device, settings.penalty.discriminator.net, runs};
  float* target = q.floats(q.shape.parameters);
  Stacked cars = q.matrix(4, 1);  // The state, and how nets see it.
  Stacked own_values = q.matrix(q.shape.rows, 1), reference_values = q.matrix(q.shape.rows, 1);
  Stacked ring = q.matrix(slots, kFields), sampled = q.matrix(kFields, batch),
          shown = q.matrix(2, 2 * batch);
  Stacked activations = q.matrix(q.shape.rows, batch), deltas = q.matrix(q.shape.rows, batch);
  Stacked target_activations = q.matrix(q.shape.rows, batch);
  Stacked theta_activations = q.matrix(theta.shape.rows, 2 * batch),
          theta_deltas = q.matrix(theta.shape.rows, 2 * batch);

  void train() {
    const AgentSettings<PaperCar>& agent = settings.agent;
    const Stacked ones = q.ones = theta.ones = {device.allocate(2 * batch), 2 * batch, 0};
    device.each(2 * batch, [=] TACIT_PEER_BODY(int i) { ones.data[i] = 1; });
    q.initialize(agent.key, Purpose::kWeights);
    theta.initialize(agent.key, Purpose::kDiscriminatorWeights);
    for (int step = 0; step < agent.steps(); ++step) {
      if (step % agent.episode_steps == 0) start_episodes(step);
      drive(step);
      const int update = step - agent.warm_up();
      if (update < 0) continue;
      if (update % agent.target_period == 0) copy_target();
      sample(step);
      if (reference != nullptr) train_discriminator(update);
      learn(update);
    }
  }

  void start_episodes(int step) const {
    const Key key = settings.agent.key;
    const Stacked own = cars;
    device.each(runs, [=] TACIT_PEER_BODY(int run) {
      const auto state = car::start(
          unit_uniform(Stream{{key.low + run, key.high}, Purpose::kStart, step}.draw(0).x));
      own.at(run, 0, 0) = state.position;
      own.at(run, 1, 0) = state.velocity;
      car::observe(car::Inputs::kScaled, state, &own.at(run, 2, 0));
    });
  }

  void drive(int step) const {
    const AgentSettings<PaperCar>& agent = settings.agent;
    const Stacked values = q.forward(q.parameters, cars.from(2), own_values);
    const bool hides = reference != nullptr;
    const Stacked others = hides ? q.forward(reference, cars.from(2), reference_values) : values;
    const float chance =
        maximum(agent.exploration.floor,
                agent.exploration.start *
                    std::exp(agent.exploration.log_decay * to_real(step) / to_real(agent.steps())));
    const Key key = agent.key;
    const car::Dynamics dynamics(agent.env.physics);
    const car::RewardWeights weights = agent.env.reward;
    const Stacked own = cars;
    const Stacked stored = ring.from(step % slots);
    device.each(runs, [=] TACIT_PEER_BODY(int run) {
      const car::State<float> state{own.at(run, 0, 0), own.at(run, 1, 0)};
      float* record = &stored.at(run, 0, 0);
      if (hides) {
        const auto draw = Stream{{key.low + run, key.high}, Purpose::kReferenceStep, step}.draw(0);
        const int action = greedy<float>(&others.at(run, 0, 0), 1, car::kActions).action;
        car::observe(car::Inputs::kScaled,
                     car::step(dynamics, state, action, normal_pair(draw.x, draw.y).first).next,
                     record + Field::kPlainFields);
      }
      const auto draw = Stream{{key.low + run, key.high}, Purpose::kStep, step}.draw(0);
      const int action = unit_uniform(draw.z) <= chance
                             ? uniform_below(draw.w, car::kActions)
                             : greedy<float>(&values.at(run, 0, 0), 1, car::kActions).action;
      const auto taken = car::step(dynamics, state, action, normal_pair(draw.x, draw.y).first);
      car::observe(car::Inputs::kScaled, state, record + Field::kState);
      car::observe(car::Inputs::kScaled, taken.next, record + Field::kNextState);
      record[Field::kAction] = to_real(action);
      record[Field::kReward] = car::reward(weights, taken);
      own.at(run, 0, 0) = taken.next.position;
      own.at(run, 1, 0) = taken.next.velocity;
      car::observe(car::Inputs::kScaled, taken.next, &own.at(run, 2, 0));
    });
  }

  void copy_target() const {
    float *to = target, *from = q.parameters;
    device.each(runs * q.shape.parameters, [=] TACIT_PEER_BODY(int i) { to[i] = from[i]; });
  }

  void sample(int step) const {
    const Key key = settings.agent.key;
    const int stored = settings.agent.stored_after(step + 1);
    const int size = batch;
    const Stacked from = ring, to = sampled, both = shown;
    device.each(runs * size, [=] TACIT_PEER_BODY(int i) {
      const int run = i / size;
      const int slot = uniform_below(
          Stream{{key.low + run, key.high}, Purpose::kBatch, step}.draw(i % size).x, stored);
      for (int field = 0; field < kFields; ++field)
        to.at(run, field, i % size) = from.at(run, slot, field);
      for (int field = 0; field < 2; ++field) {
        both.at(run, field, i % size) = from.at(run, slot, Field::kNextState + field);
        both.at(run, field, size + i % size) = from.at(run, slot, Field::kPlainFields + field);
      }
    });
  }

  void train_discriminator(int update) const {
    const Stacked raw = theta.forward(theta.parameters, shown, theta_activations);
    const Stacked slopes = theta_deltas.from(theta.shape.last().row), rows = sampled;
    const Discriminator discriminator = settings.penalty.discriminator;
    const float kept = settings.penalty.reward_weight, price = settings.penalty.weight;
    const int size = batch;
    device.each(runs * size, [=] TACIT_PEER_BODY(int i) {
      float& reward = rows.at(i / size, Field::kReward, i % size);
      reward *= kept;
      for (int half = 0; half < 2; ++half) {
        const auto term =
            discriminator.term(raw.at(i / size, 0, half * size + i % size), half == 1);
        slopes.at(i / size, 0, half * size + i % size) = -term.slope / to_real(size);
        reward -= price * term.value;
      }
    });
    theta.backward(shown, theta_activations, theta_deltas);
    theta.descend(settings.penalty.discriminator_optimizer, update);
  }

  void learn(int update) const {
    const Stacked future = q.forward(target, sampled.from(Field::kNextState), target_activations);
    const Stacked values = q.forward(q.parameters, sampled, activations);
    const Stacked slopes = deltas.from(q.shape.last().row), rows = sampled;
    const float discount = settings.agent.discount;
    const int size = batch;
    device.each(runs * size, [=] TACIT_PEER_BODY(int i) {
      const int run = i / size, example = i % size;
      const int taken = to_int(rows.at(run, Field::kAction, example));
      const float goal =
          rows.at(run, Field::kReward, example) +
          discount * greedy<float>(&future.at(run, 0, example), size, car::kActions).value;
      const float slope =
          clamp_magnitude(values.at(run, taken, example) - goal, 1.0F) / to_real(size);
      for (int action = 0; action < car::kActions; ++action)
        slopes.at(run, action, example) = action == taken ? slope : 0;
    });
    q.backward(sampled, activations, deltas);
    q.descend(settings.agent.optimizer, update);
  }
};

}  // namespace tacit::unfused
