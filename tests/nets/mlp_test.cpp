// The nets' products, clipping, noise and optimisers, through the mlp-fit kernel.
#include <numeric>
#include <set>

#include "kernels/dense/mlp_fit.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_net.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct Problem {
  MlpFit::Settings settings;
  std::vector<float> parameters, inputs, targets;

  // The padding between the parameters is random too: no kernel may read it as a weight.
  Problem(std::mt19937& random, const Mlp& net, int batch)
      : settings{{3, 4}, net, {Optimizer::Rule::kSgd, 0.05F, 0}, {}, batch, 1},
        parameters(random_floats(random, net.parameters, 0.3F)),
        inputs(random_floats(random, settings.input_floats(), 1)),
        targets(random_floats(random, settings.output_floats(), 2)) {}

  MlpFit::Task task() const { return {settings, parameters, inputs, targets}; }
};

struct Expected {
  Numbers parameters, outputs, gradient;
  int clipped = 0;
};

Expected solve(const Problem& problem) {
  const MlpFit::Settings& settings = problem.settings;
  const Mlp& net = settings.net;
  Expected expected{
      {problem.parameters.begin(), problem.parameters.end()}, Numbers(problem.targets.size()), {}};
  ReferenceOptimizer optimizer(settings.optimizer);
  for (int update = 0; update < settings.updates; ++update) {
    expected.gradient.assign(net.parameters, 0.0);
    for (int example = 0; example < settings.batch; ++example) {
      Numbers input(net.layers[0].inputs);
      for (std::size_t i = 0; i < input.size(); ++i)
        input[i] = problem.inputs[i * settings.batch + example];
      Numbers errors = reference_forward(net, expected.parameters, input);
      for (std::size_t i = 0; i < errors.size(); ++i) {
        expected.outputs[i * settings.batch + example] = errors[i];
        errors[i] -= problem.targets[i * settings.batch + example];
      }
      const bool clipped = add_clipped(expected.gradient,
                                       reference_gradient(net, expected.parameters, input, errors),
                                       settings.privacy.clip, 1.0 / settings.batch);
      expected.clipped += clipped ? 1 : 0;
    }
    if (settings.privacy.sigma > 0) {
      add_reference_noise(expected.gradient,
                          1.0 * settings.privacy.sigma * settings.privacy.clip / settings.batch,
                          {settings.key, Purpose::kGradientNoise, update});
    }
    optimizer.step(expected.parameters, expected.gradient);
  }
  return expected;
}

// Returns how many examples were clipped.
int check_against_reference(const std::vector<Problem>& problems) {
  std::vector<MlpFit::Task> tasks;
  std::vector<Expected> expected;
  int clipped = 0;
  for (const Problem& problem : problems) {
    tasks.push_back(problem.task());
    clipped += expected.emplace_back(solve(problem)).clipped;
  }
  on_each_backend(
      [&](Backend& backend) {
        const auto results = backend.run<MlpFit>(tasks);
        for (std::size_t i = 0; i < tasks.size(); ++i) {
          const Mlp& net = tasks[i].settings.net;
          CAPTURE(i);
          CHECK(relative_error(results[i].outputs, expected[i].outputs) < 2e-5);
          CHECK(relative_error(live_values(net, results[i].gradient),
                               live_values(net, expected[i].gradient)) < 5e-5);
          CHECK(relative_error(live_values(net, results[i].parameters),
                               live_values(net, expected[i].parameters)) < 5e-5);
        }
      },
      2);
  return clipped;
}

// The studies' shapes, shapes around each tile's edge, and random ones.
std::vector<Problem> many_shapes(std::mt19937& random) {
  std::vector<Problem> problems;
  const auto add = [&](int inputs, const std::vector<int>& hidden, int outputs, int batch) {
    const auto activation = problems.size() % 2 == 0 ? Activation::kRelu : Activation::kTanh;
    problems.emplace_back(random, Mlp(inputs, hidden, outputs, activation), batch);
  };
  add(2, {60, 60}, 3, 64);
  add(2, {60, 32, 32}, 1, 64);
  add(1, {1}, 1, 1);
  add(5, {}, 2, 9);
  add(3, {65, 67}, 5, 67);
  add(7, {131}, 9, 30);
  add(2, {3}, 2, 700);
  add(2, {4, 5, 6, 7, 8, 9, 10}, 3, 17);
  add(4, {64, 51}, 16, 8);
  add(4, {33, 48}, 2, 4);
  const auto up_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  while (problems.size() < 22) {
    std::vector<int> hidden(up_to(3));
    for (int& width : hidden) width = up_to(40);
    const int inputs = up_to(9);
    const int outputs = up_to(7);
    add(inputs, hidden, outputs, up_to(50));
  }
  return problems;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("units that are zero for a whole batch change no result") {
  std::mt19937 random(9);
  std::vector<Problem> problems;
  // Of every four units, so many are dead. Clipping finds deltas apart from the activations.
  const auto add = [&](const std::vector<int>& hidden, int batch, unsigned dead, float clip) {
    const Mlp net(3, hidden, 17, Activation::kRelu);
    Problem& problem = problems.emplace_back(random, net, batch);
    problem.settings.updates = 2;
    problem.settings.privacy.clip = clip;
    for (const Layer& layer : std::span(net.layers, 2)) {
      for (int unit = 0; unit < layer.outputs; ++unit) {
        if (random() % 4 < dead) problem.parameters[layer.biases + unit] = -100;
      }
    }
  };
  add({37, 22}, 20, 1, kInfinity);
  add({37, 22}, 20, 3, kInfinity);
  add({37, 22}, 20, 2, 0.5F);
  add({37, 22}, 8, 4, kInfinity);
  // AVX-512 takes 64 outputs and 128 examples at a time, and searches these batches in one go.
  add({20, 135}, 64, 1, kInfinity);
  add({70, 18}, 128, 2, kInfinity);
  add({18, 64}, 150, 0, kInfinity);
  add({18, 64}, 150, 1, kInfinity);
  CHECK(check_against_reference(problems) > 0);
}

TEST_CASE("the reference's gradient is the derivative of its outputs") {
  std::mt19937 random(5);
  for (const Activation activation : {Activation::kRelu, Activation::kTanh}) {
    const Mlp net(3, std::vector{5, 4}, 2, activation);
    const std::vector<float> floats = random_floats(random, net.parameters, 1);
    const Numbers parameters(floats.begin(), floats.end());
    const Numbers input = {0.3, -0.8, 0.5};
    Numbers slopes(net.parameters);
    for (const int index : live_indices(net)) {
      for (const double step : {-1e-6, 1e-6}) {
        Numbers moved = parameters;
        moved[index] += step;
        const Numbers outputs = reference_forward(net, moved, input);
        slopes[index] += (outputs[0] - 2 * outputs[1]) / (2 * step);
      }
    }
    CHECK(relative_error(reference_gradient(net, parameters, input, {1, -2}), slopes) < 1e-8);
  }
}

TEST_CASE("forward and backward match float64 for many shapes") {
  std::mt19937 random(6);
  CHECK(check_against_reference(many_shapes(random)) == 0);
}

TEST_CASE("fused clipping matches naive clipping, biases included") {
  std::mt19937 random(7);
  std::vector<Problem> problems = many_shapes(random);
  int examples = 0;
  for (Problem& problem : problems) {
    problem.settings.privacy.clip = 2;
    examples += problem.settings.batch;
  }
  const int clipped = check_against_reference(problems);
  CHECK(clipped > examples / 4);
  CHECK(clipped < examples * 3 / 4);
}

TEST_CASE("SGD and Adam match float64 over several noisy updates") {
  std::mt19937 random(8);
  std::vector<Problem> problems;
  for (const auto rule : {Optimizer::Rule::kSgd, Optimizer::Rule::kAdam}) {
    for (const int decay_updates : {0, 5}) {
      Problem& problem =
          problems.emplace_back(random, Mlp(3, std::vector{21, 10}, 2, Activation::kTanh), 13);
      problem.settings.optimizer = {rule, 0.02F, decay_updates};
      problem.settings.privacy = {0.5F, 1.5F};
      problem.settings.updates = decay_updates == 0 ? 3 : 5;
    }
  }
  CHECK(check_against_reference(problems) > 0);
}

TEST_CASE(
    "a zero gradient is not NaN after clipping, and gets noise of sigma times clip over batch") {
  std::mt19937 random(9);
  Problem problem(random, Mlp(40, std::vector{100}, 60, Activation::kRelu), 4);
  std::fill(problem.parameters.begin(), problem.parameters.end(), 0.0F);
  std::fill(problem.targets.begin(), problem.targets.end(), 0.0F);
  problem.settings.privacy = {3, 2};
  on_each_backend([&](Backend& backend) {
    const Numbers noise =
        live_values(problem.settings.net, backend.run<MlpFit>({problem.task()})[0].gradient);
    const double squares = std::inner_product(noise.begin(), noise.end(), noise.begin(), 0.0);
    CHECK(std::abs(std::sqrt(squares / static_cast<double>(noise.size())) - 1.5) < 0.04);
  });
}

// How many users still play decides a batch's width, and must not reach another user's actions.
TEST_CASE("an example's outputs have the same bits in a batch of any width") {
  std::mt19937 random(10);
  for (const Activation activation : {Activation::kTanh, Activation::kRelu}) {
    Problem problem(random, Mlp(4, std::vector{32, 20}, 2, activation), 72);
    for (const InstructionSet set :
         {InstructionSet::kPortable, InstructionSet::kAvx2, InstructionSet::kAvx512}) {
      if (set > best_instruction_set()) continue;
      std::set<float> first_outputs;
      for (const int batch : {8, 16, 24, 32, 40, 72}) {
        problem.settings.batch = batch;
        const std::vector<float> inputs(problem.settings.input_floats(), 0.7F);
        const std::vector<float> targets(problem.settings.output_floats());
        first_outputs.insert(
            make_cpu_backend(set)
                ->run<MlpFit>({{problem.settings, problem.parameters, inputs, targets}})[0]
                .outputs[0]);
      }
      CHECK(first_outputs.size() == 1);
    }
  }
}

TEST_SUITE_END();
