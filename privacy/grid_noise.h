// The Gaussian mechanism on an integer grid, for secret numbers, for counts and for gradients. Each
// form sums integers, adds SecretNoise, and only then turns to floating point. `unit_sigma` is the
// deviation that the budget needs for a sensitivity of 1.
#pragma once

#include <vector>

#include "privacy/secret_noise.h"

namespace tacit {

// Hides any change for which the squares of change[i] / amounts[i] sum to at most 1.
std::vector<double> with_secret_noise(std::vector<double> values, std::span<const double> amounts,
                                      double unit_sigma, SecretNoise& noise);

// Counts of users, to which one user adds a vector of at most the given L2 norm.
class CountNoise {
 public:
  static constexpr std::int64_t kOneUser = 1 << 20;  // In steps of the grid.

  // So many cells of this weight have an L2 norm of at most one user.
  static std::int64_t weight_among(std::size_t cells);

  CountNoise(double unit_sigma, double norm, SecretNoise& noise);

  // Both are in users.
  double noisy(std::int64_t steps);
  double sigma() const { return static_cast<double>(deviation_) / kOneUser; }
  // A noisy count of one user is above this with at most that probability.
  double threshold(double probability) const;

 private:
  std::int64_t deviation_;
  SecretNoise& noise_;
};

// A sum of vectors per step, where each user adds one vector to one step. The noise on step t is
// z[t] - correlation * z[t - 1], so little of it builds up over the steps.
class CorrelatedSums {
 public:
  using DrawNoise = std::function<std::int64_t(std::int64_t deviation)>;

  // Throws std::domain_error where the noise is too large for the grid.
  CorrelatedSums(std::size_t size, double unit_sigma, double correlation, int steps,
                 DrawNoise draw_noise);

  // A vector is cut to the norm 1, and one that is not finite counts as zero.
  void add(std::span<const float> vector);
  // Ends a step, and gives its sum with noise.
  void release(std::span<float> noisy_sum);

 private:
  DrawNoise draw_noise_;
  std::int64_t correlation_;  // Times 2^32.
  std::int64_t deviation_;
  double steps_per_unit_;
  // The present step's sum plus correlation times the last total, and that total with its noise.
  std::vector<std::int64_t> totals_;
  std::vector<double> last_noisy_;
};

}  // namespace tacit
