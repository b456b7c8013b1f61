// The learner of kernels/dense/user_learner.h, for episodes that are played elsewhere. It keeps no
// episode, and the sum of their gradients leaves it only with noise on it, as a step of the
// weights.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "kernels/dense/intake.h"
#include "kernels/dense/user_learner.h"
#include "privacy/grid_noise.h"

namespace tacit {

class OutsideLearner {
 public:
  // The settings' key gives the first weights, and no noise. `unit_sigma` is the deviation of the
  // one Gaussian mechanism that all of training is. Throws std::domain_error.
  OutsideLearner(const UserSettings& settings, Scaling scaling, double unit_sigma,
                 CorrelatedSums::DrawNoise draw_noise = secret_draws());
  static CorrelatedSums::DrawNoise secret_draws();

  // The action that these draws pick, or without any the likeliest. Here and below, an action is
  // its number, or else numbers in which -1 and 1 stand for the bounds.
  std::vector<float> act(std::span<const double> observation, std::optional<Random> random);

  // One user's. The caller checks the sizes and the actions, and that a user is still due. If
  // `stop_check` throws, the user has not been counted.
  void add_episode(std::span<const double> observations, std::span<const double> actions,
                   std::span<const double> rewards, bool terminated,
                   void (*stop_check)() = nullptr);
  // For an audit: a user whose gradient is given, with a number for each parameter.
  void add_gradient(std::span<const float> gradient) {
    sums_.add(gradient);
    skip_user();
  }
  // A user who counts as zero, so that all later users keep their batches.
  void skip_user();

  int users() const { return users_; }
  const UserSettings& settings() const { return settings_; }
  const Scaling& scaling() const { return scaling_; }
  // Of both nets, for scaled observations.
  std::span<const float> parameters() const {
    return {scratch_.parameters, static_cast<std::size_t>(settings_.pair.parameters())};
  }

 private:
  // Memory that is laid out as a kernel's, and starts as zeros.
  class Block {
   public:
    template <class Layout>
    Layout lay_out(const UserSettings& settings);

   private:
    struct alignas(Arena::kAlignment) Line {
      std::byte bytes[Arena::kAlignment];
    };
    std::unique_ptr<Line[]> lines_;
  };

  float scaled(double observation, int row) const;

  UserSettings settings_;
  Scaling scaling_;
  CorrelatedSums sums_;
  Block block_;
  UserScratch scratch_;
  int users_ = 0;
  bool lacks_noise_ = false;  // A draw failed half way through a step.
};

}  // namespace tacit
