// The cuBLAS baseline's own source, with loops in place of the GPU.
#include "bench/peers/cublas/unfused.h"

#include <deque>

#include <doctest/doctest.h>

#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"

using namespace tacit;

namespace {

struct PlainLoops {
  std::deque<std::vector<float>> buffers;

  float* allocate(std::int64_t count) { return buffers.emplace_back(count).data(); }

  template <class Body>
  void each(int count, Body body) {
    for (int i = count - 1; i >= 0; --i) body(i);
  }

  // As BLAS defines it, with its demands on the leading dimensions.
  void gemm(int m, int n, int k, const unfused::Stacked& a, const unfused::Stacked& b,
            const unfused::Stacked& c, int runs) {
    REQUIRE((a.leading >= (a.transposed ? k : m) && b.leading >= (b.transposed ? n : k) &&
             c.leading >= m));
    const auto element = [](const unfused::Stacked& matrix, int run, int row, int column) {
      if (matrix.transposed) std::swap(row, column);
      return matrix.data[run * matrix.stride + row + column * matrix.leading];
    };
    for (int cell = 0; cell < runs * m * n; ++cell) {
      const int run = cell / (m * n);
      float sum = 0;
      for (int i = 0; i < k; ++i)
        sum += element(a, run, cell % m, i) * element(b, run, i, cell / m % n);
      c.data[run * c.stride + cell % m + cell / m % n * c.leading] = sum;
    }
  }
};

}  // namespace

TEST_CASE("the unfused baseline does the work of DQN and of Algorithm 1") {
  std::mt19937 random(1);
  Ppdqn::Settings settings = test::small_ppdqn({13, 7}, {9, 5}, 6);
  const Mlp& net = settings.agent.net;
  std::vector<float> references = test::random_floats(random, 2 * net.parameters, 1);
  for (const bool hides : {false, true}) {
    PlainLoops loops;
    unfused::Training<PlainLoops> training{loops, settings, 2, hides ? references.data() : nullptr};
    training.train();
    ++settings.agent.key.low;
    const float* second = training.q.parameters + net.parameters;
    const FrozenPolicy a{std::span(references).last(hides ? net.parameters : 0)};
    CHECK(test::training_error(
              net, {second, second + net.parameters}, test::reference_ppdqn(settings, a).agent,
              test::reference_uniform_weights(net, settings.agent.key, Purpose::kWeights)) < 2e-3);
  }
}
