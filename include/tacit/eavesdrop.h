// tacit eavesdrop: tells two agents apart from their trajectories alone.
#pragma once

#include <array>

#include "tacit/context.h"
#include "tacit/value.h"

namespace tacit {

struct EpisodeArrays {
  std::vector<std::string> variables;
  std::vector<std::vector<double>> episodes;  // Each is [step][variable].
};

// A CSV file, or the episodes themselves.
using TrajectoryInput = std::variant<std::string, EpisodeArrays>;

struct EavesdropRequest {
  TrajectoryInput reference;
  TrajectoryInput observed;
  std::int64_t seed = 0;
};

// The chance that a window of the observed agent outscores one of the reference, with ties as half.
// Guessing gives 0.5. Here and below, a pair has the reference's number first.
struct Auc {
  double value = 0;
  double low = 0, high = 0;  // Its 95% interval.
  std::array<std::size_t, 2> windows = {};
};

struct EavesdropResult {
  std::vector<std::string> variables = {};
  std::array<std::size_t, 2> episodes = {};
  Auc auc = {};                                   // Over whole episodes that were held out.
  std::vector<std::pair<int, Auc>> windows = {};  // By the number of steps seen.
  double kl_histogram = kUndefined;
  double chance_kl_histogram = kUndefined;
  std::string kl_histogram_left_out = {};  // Why, where it is undefined.
  std::string verdict = {};
};

EavesdropResult eavesdrop(const EavesdropRequest& request, const Context& context = {});

}  // namespace tacit
