// tacit eavesdrop: tells two agents apart from their trajectories alone.
#pragma once

#include <array>
#include <optional>

#include "tacit/context.h"
#include "tacit/input_table.h"
#include "tacit/value.h"

namespace tacit {

struct EpisodeArrays {
  std::vector<std::string> variables;
  std::vector<std::vector<double>> episodes;  // Each is [step][variable].
  std::vector<std::string> groups = {};       // Whose each episode is, if some share a person.
};

// A CSV file, a table, or the episodes themselves.
using TrajectoryInput = std::variant<std::string, EpisodeArrays, InputTable>;

struct EavesdropRequest {
  TrajectoryInput reference;
  TrajectoryInput observed;
  std::int64_t seed = 0;
  // The state variables. By default, every column that does not look like an identifier.
  std::vector<std::string> columns = {};
  // The column that says whose an episode is. No group is both trained and tested on.
  std::optional<std::string> group = {};
  // Cuts each trace every so many steps, as into days, and by its clock if it has one.
  std::optional<double> period = {};
  Renames renames = {};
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
  // Over whole episodes that were held out. If too few are independent, its interval is 0 to 1.
  Auc auc = {};
  std::vector<std::pair<int, Auc>> windows = {};  // By the number of steps seen.
  double kl_histogram = kUndefined;
  double chance_kl_histogram = kUndefined;
  std::string kl_histogram_left_out = {};  // Why, where it is undefined.
  std::string verdict = {};
  bool tells_apart = false;

  // Where the lengths differ, the classifier sees equally long parts, and only these two show it.
  std::array<double, 2> median_steps = {};
  Auc length_auc = {};
  std::vector<std::string> left_out_columns = {};
  std::vector<std::string> notes = {};  // What was done about the files' form, and why.
  std::string classifier = {};          // The one that was chosen, without the held-out episodes.
  // The two runs are told apart, but slow drift could do as much, so their agents are not.
  bool may_be_drift = false;
};

EavesdropResult eavesdrop(const EavesdropRequest& request, const Context& context = {});

}  // namespace tacit
