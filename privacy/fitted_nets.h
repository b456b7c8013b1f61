// The nets of kernels/dense/log_fit.h on the host: to fit them with noise that nobody can replay,
// and to see what they say of a user's rows.
#pragma once

#include <memory>

#include "kernels/dense/log_fit.h"
#include "privacy/feature_log.h"
#include "privacy/grid_noise.h"

namespace tacit {

class FittedNets {
 public:
  // The task's log must be on the host. Without parameters, they are the first weights.
  explicit FittedNets(const LogFit::Task& task, std::span<const float> parameters = {});

  // The task's DP-SGD. `secrets` chooses the users and their rows, and `draw_noise` gives the
  // noise. Throws std::domain_error.
  void fit(std::span<const User> members, SecretNoise& secrets,
           const CorrelatedSums::DrawNoise& draw_noise, const std::function<void()>& after_step);

  // For an audit, which replaces a user's gradient before it is added, and sees each step's sum.
  std::function<void(User, std::span<float>)> plant_gradient;
  const float* noisy_sum() const { return scratch_.sum; }

  const LogFitSettings& settings() const { return settings_; }
  std::span<const BatchInput> inputs() const {
    return {scratch_.inputs, static_cast<std::size_t>(settings_.shape.inputs())};
  }
  std::span<const float> parameters(int role) const {
    const LogNet& own = settings_.nets[role];
    return {scratch_.parameters + own.offset, static_cast<std::size_t>(own.net.parameters)};
  }

  // Up to 64 rows of a user, as LogShape lays them out, with weights that sum to 1. The batch has
  // no columns if the user has no rows.
  Matrix fetch(User user, SecretNoise& secrets);
  Matrix empty_batch() const { return scratch_.batch; }
  // The outputs last until the next call.
  Matrix run(int role, const Matrix& batch);

 private:
  struct alignas(Arena::kAlignment) Line {
    std::byte bytes[Arena::kAlignment];
  };

  LogFitSettings settings_;
  std::vector<Line> lines_;
  Arena arena_;
  LogFitScratch scratch_;
  Moments moments_;
};

}  // namespace tacit
