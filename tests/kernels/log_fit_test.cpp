// The kernels of logs with features, against plain float64 forms.
#include <bit>

#include "kernels/dense/control_kernels.h"
#include "kernels/dense/model_ppo.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/control_tasks.h"
#include "tests/support/reference_net.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// Its columns are a number, a name, the action, the reward, the mark, and the next number and name.
struct SmallLog {
  static constexpr int kWidth = 7;
  static constexpr float kOtherName = 2 * kFirstName;
  // One user has no rows, and one has more than a batch holds.
  std::vector<int> bounds = {0, 1, 3, 3, 3, 4, 13, 33, 113, 113, 114};
  std::vector<std::uint32_t> members = {0, 1, 2, 3};
  std::vector<float> cells;
  LogShape shape;
  std::vector<BatchInput> inputs;

  SmallLog(bool is_sequential, bool is_continuous)
      : shape{2, is_continuous ? 1 : 2, is_continuous, is_sequential} {
    std::mt19937 random(1);
    cells = random_floats(random, bounds.back() * kWidth, 2);
    for (int row = 0; row < bounds.back(); ++row) {
      float* const own = &cells[row * kWidth];
      for (const int column : {1, 2, 6}) {
        if (column != 2 || !is_continuous)
          own[column] = random() % 2 == 0 ? kFirstName : kOtherName;
      }
      own[4] = random() % 5 == 0 ? 1 : 0;
      if (row % 11 == 0) own[0] = kFirstName;
    }
    inputs = {{0, 0, 0.2F, 1.5F, 2, 0.5F}, {1, kFirstName}, {2, is_continuous ? 0 : kFirstName}};
    if (!is_continuous) inputs.push_back({2, kOtherName});
    inputs.insert(inputs.end(), {{3, 0, 0, 1, 3}, {4}, {4}});
    if (is_sequential) inputs.insert(inputs.end(), {{5, 0, 0.2F, 1.5F, 2}, {6, kFirstName}});
  }

  // Each ends in its weight.
  std::vector<Numbers> batch_of(int user, Key key) const {
    const int first = bounds[2 * user];
    const int rare = bounds[2 * user + 1] - first;
    const int rows = bounds[2 * user + 2] - first;
    std::vector<Numbers> batch;
    for (int i = 0; i < std::min(rows, 64); ++i) {
      const double within = (Stream{key, Purpose::kBatch, 0}.draw(i).x >> 24U) / 256.0;
      const double stretch = rows <= 64 ? 1 : i < 16 ? rare / 16.0 : (rows - rare) / 48.0;
      const double row = rows <= 64 ? i
                         : i < 16   ? (i + within) * stretch
                                    : rare + (i - 16 + within) * stretch;
      Numbers& values = batch.emplace_back();
      for (const BatchInput& input : inputs) {
        const double cell = cells[(first + static_cast<int>(row)) * kWidth + input.column];
        const double number =
            std::clamp<double>((cell - input.shift) * input.gain, -input.limit, input.limit);
        values.push_back(input.name != 0 ? (cell == input.name ? 1 : 0) : cell < 1e30 ? number : 0);
      }
      values.push_back(stretch);
    }
    return batch;
  }
};

double norm_of_numbers(const Numbers& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

double sigmoid_of(double logit) { return 1 / (1 + std::exp(-logit)); }

Numbers reference_user_gradient(const LogFitSettings& fit, const SmallLog& log, int role,
                                const Numbers& weights, int user, Key key) {
  const LogShape& shape = fit.shape;
  const Mlp& net = fit.nets[role].net;
  const double rows = log.bounds[2 * user + 2] - log.bounds[2 * user];
  Numbers sum(net.parameters);
  int column = 0;
  for (const Numbers& row : log.batch_of(user, key)) {
    Numbers input(row.begin(), row.begin() + net.layers[0].inputs);
    const Numbers taken(row.begin() + 2, row.begin() + shape.reward());
    const Numbers out = reference_forward(net, weights, input);
    Numbers delta(out.size());
    if (role == kHabit) {
      for (std::size_t i = 0; i < out.size(); ++i)
        delta[i] = (shape.is_continuous ? out[i] : sigmoid_of(out[i] - out[1 - i])) - taken[i];
    } else if (role == kChange) {
      for (int i = 0; i < 2 && row[shape.ends()] == 0; ++i) {
        const double error = out[i] - (row[shape.next() + i] - row[i]) / log.inputs[i].change;
        const double unit = i == 1 ? 1.0 / 3 : std::max(out[2 + i], 0.0) + 0.05;
        delta[i] = std::clamp(error / unit, -3.0, 3.0);
        delta[2 + i] = 0.3 * std::clamp((out[2 + i] - 1.25 * std::abs(error)) / unit, -3.0, 3.0);
      }
    } else if (shape.needs_planning()) {
      delta = {rows * fit.reward_weight * (out[0] - row[shape.reward()]),
               rows * fit.end_weight * (sigmoid_of(2 * out[1] - 4) - row[shape.ends()]),
               4 * (sigmoid_of(out[2]) - 1)};
      Numbers blurred = input;
      const auto draw = Stream{key, Purpose::kBatch, 1}.draw(column);
      blurred[0] += 0.5 * reference_normal(draw.x, draw.y);
      const double unlike = 4 * sigmoid_of(reference_forward(net, weights, blurred)[2]);
      add_clipped(sum, reference_gradient(net, weights, blurred, {0, 0, unlike}), HUGE_VAL,
                  row.back() / rows);
    } else {
      const int action = taken[1] == 1 ? 1 : 0;
      delta[action] =
          fit.reward_weight *
          std::clamp((out[action] - row[shape.reward()]) / fit.reward_bound, -1.0, 1.0) /
          norm_of_numbers(reference_gradient(net, weights, input, taken));
    }
    add_clipped(sum, reference_gradient(net, weights, input, delta), HUGE_VAL, row.back() / rows);
    ++column;
  }
  return sum;
}

LogFitSettings small_fit(const SmallLog& log) {
  const LogShape& shape = log.shape;
  LogFitSettings fit{{3, 4}, {}, shape, {}, 0, 4, 4, 0.75F, 0.2F, 1.5F, 0.3F, 0.6F};
  const int inputs = 2 + (shape.needs_planning() ? shape.actions : 0);
  const Mlp nets[] = {
      {2, std::vector{5}, shape.actions, Activation::kTanh},
      shape.is_sequential ? Mlp(inputs, std::vector{6, 5}, 4, Activation::kTanh) : Mlp(),
      {inputs, std::vector{7}, shape.needs_planning() ? 3 : 2, Activation::kTanh}};
  for (int role = 0; role < kLogRoles; ++role) {
    fit.nets[role] = {nets[role], fit.parameters, 0.05F, 0.5F + 0.05F * role, 0.1F + 0.4F * role};
    fit.parameters += nets[role].parameters;
  }
  return fit;
}

// The nets are apart but for their noise, so each can be followed alone.
Numbers reference_fit(const LogFitSettings& fit, const SmallLog& log, int role, Numbers weights) {
  const LogNet& own = fit.nets[role];
  ReferenceOptimizer adam({Optimizer::Rule::kAdam, own.rate, fit.steps});
  for (int step = 0; step < fit.steps; ++step) {
    Numbers noise(fit.parameters);
    add_reference_noise(noise, fit.sigma, {fit.key, Purpose::kGradientNoise, step});
    Numbers sum(noise.begin() + own.offset, noise.begin() + own.offset + own.net.parameters);
    for (int drawn = 0, member = -1;; ++drawn) {
      const auto draw = Stream{fit.key, Purpose::kBatch, step}.draw(drawn);
      member +=
          1 + static_cast<int>(std::log(reference_uniform(draw.x)) / std::log(1 - fit.sample_rate));
      if (member >= fit.members) break;
      add_clipped(sum, reference_user_gradient(fit, log, role, weights, member, {draw.y, draw.z}),
                  own.clip, own.share / own.clip);
    }
    adam.step(weights, sum);
  }
  return weights;
}

}  // namespace

TEST_CASE("log-fit matches DP-SGD over users in float64" * doctest::test_suite("kernels")) {
  for (const auto& [is_sequential, is_continuous] :
       {std::pair(false, false), {true, false}, {true, true}}) {
    const SmallLog log(is_sequential, is_continuous);
    std::vector<float> bounds;
    for (const int bound : log.bounds) bounds.push_back(std::bit_cast<float>(bound));
    on_each_backend(
        [&](Backend& backend) {
          const SharedFloats shared_cells(log.cells), shared_bounds(bounds);
          LogFit::Task task{small_fit(log), log.inputs, log.members};
          LogFitSettings& fit = task.settings;
          fit.log = {backend.address_of(shared_cells), backend.address_of(shared_bounds),
                     SmallLog::kWidth};
          LogFit::Task untrained = task;
          untrained.settings.steps = 1;
          untrained.settings.members = 0;
          untrained.settings.sigma = 0;
          untrained.members = {};
          const auto found = backend.run<LogFit>({untrained, task});
          for (int role = 0; role < kLogRoles; ++role) {
            const LogNet& own = fit.nets[role];
            if (own.net.depth == 0) continue;
            const Numbers initial(found[0].begin() + own.offset,
                                  found[0].begin() + own.offset + own.net.parameters);
            const std::vector trained(found[1].begin() + own.offset, found[1].end());
            CHECK(training_error(own.net, trained, reference_fit(fit, log, role, initial),
                                 initial) < 2e-3);
          }
        },
        3);
  }
}

// With one update of SGD on a whole round, PPO's step is the plain policy gradient.
TEST_CASE("model-ppo matches a round in the model in float64" * doctest::test_suite("kernels")) {
  constexpr int kTimes = 3;
  const SmallLog log(true, false);
  const LogFitSettings fit = small_fit(log);
  std::mt19937 random(2);
  ModelPpo::Task task{
      {{}, fit.nets[kChange].net, fit.nets[kOutcome].net, 5, true, 0.7F, 0.1F, 0.3F},
      {log.inputs[0], log.inputs[1]},
      {},
      {0.5F, 0, -1, 1, 0, 0, 1.5F, 1, 0.2F, 1}};
  const ModelPpo::Settings& model = task.settings;
  task.model = random_floats(random, model.model_floats(), 1);
  float* const biases = &task.model[model.change.parameters + model.outcome.last().biases];
  biases[kEndOutput] = 1.5F;
  biases[kLikenessOutput] = -2;
  auto& ppo = task.settings.ppo;
  const Mlp actor(2, std::vector{5}, 2, Activation::kTanh),
      critic(2, std::vector{6}, 1, Activation::kTanh);
  ppo = {.key = {5, 6},
         .env = {},
         .episode_steps = 2,
         .pair = {{actor, critic}, {{1, 1, 1}, {1, 1, 1}}},
         .optimizer = {Optimizer::Rule::kSgd, 0},
         .discount = 0.9F,
         .gae_lambda = 0.8F,
         .ratio_clip = 0.2F,
         .value_weight = 1,
         .envs = 64,
         .horizon = kTimes,
         .rounds = 1};
  const ModelPpo::Task untrained = task;
  ppo.optimizer.rate = 0.5F;

  const std::vector<float> first = make_cpu_backend()->run<ModelPpo>({untrained})[0];
  const Numbers initial[] = {{first.begin(), first.begin() + actor.parameters},
                             {first.begin() + actor.parameters, first.end()}};
  const Numbers change(task.model.begin(), task.model.begin() + model.change.parameters);
  const Numbers outcome(task.model.begin() + model.change.parameters, task.model.end());
  const auto value_of = [&](const Numbers& state) {
    return reference_forward(critic, initial[1], state)[0];
  };
  struct Step {
    Numbers state;
    double surprise, reward, advantage = 0,
                             target = 0;  // `surprise` is the action less its chance.
    bool goes_on = false;
  };
  std::vector<Step> steps;
  for (int i = 0; i < 64; ++i) {
    Numbers state;
    for (int time = 0, age = 0; time < kTimes; ++time) {
      const auto draw = Stream{ppo.key, Purpose::kStart, time}.draw(i);
      const int start = reference_index(draw.x, 5);
      if (age == 0) state = {task.starts[2 * start], task.starts[2 * start + 1]};
      const Numbers logits = reference_forward(actor, initial[0], state);
      const double chance = sigmoid_of(logits[1] - logits[0]);
      const double action =
          reference_uniform(Stream{ppo.key, Purpose::kStep, time}.draw(i).z) > 1 - chance ? 1 : 0;
      const Numbers input = {state[0], state[1], 1 - action, action};
      const Numbers judged = reference_forward(model.outcome, outcome, input);
      Step& step = steps.emplace_back(
          Step{state, action - chance,
               0.7 * judged[0] + 0.1 - 0.3 * std::clamp(-judged[2] - 2, 0.0, 4.0)});
      const Numbers moved = reference_forward(model.change, change, input);
      Random own({ppo.key, Purpose::kReferenceStep, time}, i);
      state[0] = std::clamp(state[0] + 0.5 * (moved[0] + std::max(moved[2], 0.0) * own.normal()),
                            -2.0, 2.0);
      const double flag = state[1] + moved[1];
      state[1] = flag > 0.9 || (flag >= 0.1 && own.uniform() <= flag) ? 1 : 0;
      const bool ends = reference_uniform(draw.y) < sigmoid_of(2 * judged[1] - 4);
      age = ends || age == 1 ? 0 : 1;
      step.goes_on = age > 0 && time + 1 < kTimes;
      if (!step.goes_on && !ends) step.reward += 0.9 * value_of(state);
    }
  }
  double ahead = 0, mean = 0, squares = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    step->target = step->reward + (step->goes_on ? 0.9 * ahead : 0);
    step->advantage = step->target - value_of(step->state);
    ahead = value_of(step->state) + 0.8 * step->advantage;
    mean += step->advantage / steps.size();
    squares += step->advantage * step->advantage / steps.size();
  }
  Numbers expected[] = {initial[0], initial[1]};
  for (const Step& step : steps) {
    const double push = step.surprise * (step.advantage - mean) / std::sqrt(squares - mean * mean);
    add_clipped(expected[0], reference_gradient(actor, initial[0], step.state, {-push, push}),
                HUGE_VAL, 0.5 / steps.size());
    add_clipped(expected[1], reference_gradient(critic, initial[1], step.state, {step.advantage}),
                HUGE_VAL, 0.5 / steps.size());
  }
  on_each_backend(
      [&](Backend& backend) {
        const std::vector<float> found = backend.run<ModelPpo>({task})[0];
        CHECK(training_error(actor, found, expected[0], initial[0]) < 2e-3);
        CHECK(training_error(critic, {found.begin() + actor.parameters, found.end()}, expected[1],
                             initial[1]) < 2e-3);
      },
      2);
}

TEST_CASE("control-recording keeps the steps that the world takes" *
          doctest::test_suite("kernels")) {
  CartPole world;
  world.force = 60;  // Most games then end within a few steps.
  ControlRecording::Settings settings{
      {7, 8}, boxed(world, 0), Mlp(4, std::vector{5}, 2, Activation::kTanh), 0.5F, 3, 70};
  settings.env.sizes.max_steps = 6;
  std::mt19937 random(3);
  const std::vector<float> net = random_floats(random, settings.net.parameters, 1);
  Numbers expected(std::size_t{70} * settings.floats_per_game());
  int ended = 0;
  for (int game = 0; game < 70; ++game) {
    Random first({settings.key, Purpose::kStart, 0}, 3 + game);
    auto state = CartPole::reset(first);
    bool has_ended = false;
    for (int step = 0; step <= 6; ++step) {
      double* const row = &expected[game * settings.floats_per_game() + step * 7];
      float seen[4];
      CartPole::observe(state, seen);
      if (step < 2 || row[-8] == 0) std::copy_n(seen, 4, row);
      if (step == 6) break;
      if (!has_ended) {
        Random draws({settings.key, Purpose::kStep, step}, 3 + game);
        Random own = draws.for_agent();
        const Numbers out =
            reference_forward(settings.net, {net.begin(), net.end()}, {seen, seen + 4});
        const int action = own.uniform() <= 0.5F ? own.below(2) : out[1] > out[0] ? 1 : 0;
        const auto outcome = world.step(state, action, draws);
        row[4] = action;
        row[5] = outcome.reward;
        has_ended = outcome.terminated;
      }
      row[6] = has_ended ? 1 : 0;
    }
    ended += has_ended ? 1 : 0;
  }
  REQUIRE((ended > 5 && ended < 70));
  on_each_backend(
      [&](Backend& backend) {
        std::vector<float> found = backend.run<ControlRecording>({{settings, net}})[0].steps;
        found.resize(expected.size());
        CHECK(relative_error(found, expected) < 1e-4);
      },
      4);
}
