// The unfused baseline on a GPU.
#pragma once

#include <vector>

#include "kernels/dense/car_kernels.h"

namespace tacit::unfused {

struct Timed {
  double seconds = 0;
  std::vector<float> first_net;
};

// With `reference`, which is one net, it trains PPDQN. Throws std::runtime_error.
Timed train_with_cublas(const Ppdqn::Settings& settings, int runs,
                        const std::vector<float>& reference);

}  // namespace tacit::unfused
