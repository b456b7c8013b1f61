// tacit train --env: one policy in a simulated world. Only actor-critic-dp without a seed protects
// its users; every other run is a simulation of its method.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/value.h"

namespace tacit {

struct ControlRequest {
  std::string env;  // A built-in world, or a world's file, which is compiled and run as code.
  std::string method;
  std::optional<double> epsilon = {};  // A method with noise needs one; infinity turns it off.
  // With one, the run is the same as a sweep's, and protects nothing. Without, a finite epsilon
  // takes a secret seed, and any other run takes 0.
  std::optional<std::int64_t> seed = {};
  Overrides settings = {};  // Those of a control study, such as {"env.force", 5.0}.
  // A safetensors file to write. Earlier weights of tacit's are replaced, and any other is refused.
  std::optional<std::string> weights_file = {};
};

// As in PyTorch's nn.Linear.
struct LinearLayer {
  std::vector<float> weights;  // [output][input]
  std::vector<float> biases;
};

// The bounds of each number of a continuous action.
struct ActionBox {
  std::vector<float> low = {}, high = {};
};

struct ControlResult {
  std::string env = {};  // Its name.
  double epsilon = 0;
  double delta = 0;
  double sigma = 0;
  std::string privacy_unit = {};          // Of the method's epsilon: "user" or "none".
  std::optional<std::int64_t> seed = {};  // Nothing if it was secret.
  bool is_simulation = true;              // Then this run protects nothing, whatever the unit.
  std::string guarantee = {};             // The same, in words.
  std::string note = {};                  // Why this is a simulation, or else what is not covered.
  double random_return = 0;
  std::int64_t steps = 0;  // Of the world, in training.
  std::int64_t users = 0;  // 0 for a learner that has none.

  bool diverged = false;  // Then no file is written, and the members below stay as they are.
  double mean_return = kUndefined;                            // Of greedy episodes.
  std::vector<std::pair<std::string, double>> measures = {};  // The world's own, per episode.
  // The policy takes the world's observations as they are. A discrete action is its largest output.
  std::vector<LinearLayer> layers = {};
  std::string activation = {};  // Between the layers: "relu" or "tanh".
  // For continuous actions: the outputs pass through tanh if `squashes`, and are clipped to the
  // range from -1 to 1, which stands for the box.
  ActionBox box = {};
  bool squashes = false;
};

// A world that does not compile, or gives a number that is not finite, is an InputError.
ControlResult train_control(const ControlRequest& request, const Context& context = {});

}  // namespace tacit
