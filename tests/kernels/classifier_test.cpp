#include "kernels/dense/classifier.h"

#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

TEST_CASE("classifier matches logistic regression on a net in float64" *
          doctest::test_suite("kernels")) {
  constexpr int kFeatures = 5;
  constexpr int kExamples = 1100;
  std::mt19937 random(1);
  const std::vector<float> examples = random_floats(random, kFeatures * kExamples, 2);
  const auto example = [&](int index) {
    return Numbers(examples.begin() + index * kFeatures,
                   examples.begin() + (index + 1) * kFeatures);
  };
  const Mlp net(kFeatures, std::vector{11, 6}, 1, Activation::kRelu);
  const Classifier::Settings settings{{1, 2}, net, {Optimizer::Rule::kSgd, 0.5F, 0},
                                      3,      100, kExamples - 100};

  const Numbers initial = reference_uniform_weights(net, settings.key, Purpose::kWeights);
  Numbers expected = initial;
  ReferenceOptimizer optimizer(settings.optimizer);
  for (int update = 0; update < settings.updates; ++update) {
    Numbers gradient(net.parameters, 0.0);
    for (int i = 0; i < Classifier::kColumns; ++i) {
      const std::uint32_t word = Stream{settings.key, Purpose::kBatch, update}.draw(i).x;
      const Numbers input = example(i % 2 == 0 ? reference_index(word, 100)
                                               : 100 + reference_index(word, kExamples - 100));
      const double chance = 1 / (1 + std::exp(-reference_forward(net, expected, input)[0]));
      add_clipped(gradient, reference_gradient(net, expected, input, {chance - i % 2}), HUGE_VAL,
                  1.0 / Classifier::kColumns);
    }
    optimizer.step(expected, gradient);
  }
  Numbers logits(kExamples);
  for (int i = 0; i < kExamples; ++i) logits[i] = reference_forward(net, expected, example(i))[0];

  on_each_backend(
      [&](Backend& backend) {
        const std::vector<float> trained = backend.run<Classifier>({{settings, examples}})[0];
        CHECK(training_error(net, trained, expected, initial) < 5e-4);
        CHECK(relative_error(
                  backend.run<ClassifierScores>({{{net, kExamples}, trained, examples}})[0],
                  logits) < 1e-4);
      },
      2);
}
