// The learner of kernels/dense/user_learner.h, for episodes that are played elsewhere. It keeps no
// episode, and the sum of their gradients leaves it only with noise on it, as a step of the
// weights.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "kernels/dense/intake.h"
#include "kernels/dense/user_learner.h"

namespace tacit {

class OutsideLearner {
 public:
  // So many standard normal numbers. It is asked once for each update.
  using DrawNormals = std::function<std::vector<float>(int update, int count)>;

  // The settings' key gives the first weights, and no noise.
  OutsideLearner(const UserSettings& settings, Scaling scaling, DrawNormals draw_normals);

  // The action that this uniform number picks. Without one, the likeliest.
  int act(std::span<const double> observation, std::optional<float> uniform);

  // One user's. The caller checks the sizes and the actions, and that a user is still due.
  void add_episode(std::span<const double> observations, std::span<const int> actions,
                   std::span<const double> rewards, bool terminated);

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
  DrawNormals draw_normals_;
  Block block_;
  UserScratch scratch_;
  std::vector<float> last_normals_;
  int users_ = 0;
};

}  // namespace tacit
