#include "tacit/eavesdrop.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/backend.h"
#include "api/world.h"
#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/eavesdrop/grid_kl.h"
#include "host/input/arrays.h"

namespace tacit {
namespace {

Trajectories enough_episodes(const TrajectoryInput& input, const std::string& place) {
  Trajectories read = load_trajectories(input, place);
  if (read.episodes.size() >= kLeastEpisodes) return read;
  throw InputError(read.file,
                   fmt::format("it has {} episodes of two steps or more, and needs {}: the "
                               "classifier is scored on episodes that it did not train on",
                               read.episodes.size(), kLeastEpisodes));
}

// The longest window that two episodes of each side still hold.
int longest_window(const Samples& scores) {
  std::size_t longest = SIZE_MAX;
  for (const EpisodeScores& side : scores) {
    std::vector<std::size_t> lengths;
    for (const auto& episode : side) lengths.push_back(episode.size());
    std::sort(lengths.rbegin(), lengths.rend());
    longest = std::min(longest, lengths[1]);
  }
  return static_cast<int>(longest);
}

std::string eavesdrop_verdict(const Auc& whole) {
  const std::string figures = fmt::format(
      "over whole episodes that it had not seen, its AUC is {:.3f} (95% interval {:.3f} to "
      "{:.3f}), where chance is 0.5",
      whole.value, whole.low, whole.high);
  if (whole.low > 0.5) return "The classifier tells the two apart: " + figures + ".";
  return "The classifier did not tell the two apart: " + figures +
         ". That does not show that they are the same: more episodes, or an eavesdropper who knows "
         "the policies, may do better.";
}

}  // namespace

EavesdropResult eavesdrop(const EavesdropRequest& request, const Context& context) {
  const std::int64_t seed = seed_of(request.seed);
  const TwoFiles files = {enough_episodes(request.reference, "reference"),
                          enough_episodes(request.observed, "observed")};
  if (files[0].variables != files[1].variables) {
    throw InputError(files[1].file,
                     fmt::format("its state variables are {}, and those of {} are {}",
                                 fmt::join(files[1].variables, ", "), files[0].file,
                                 fmt::join(files[0].variables, ", ")));
  }
  const Samples scores =
      held_out_scores(files, seed, *choose_backend(context), stop_check(context));
  const auto auc_at = [&](int length) {
    context.stop.throw_if_requested();
    return area_under_curve({window_means(scores[0], length), window_means(scores[1], length)});
  };
  const GridKl kl = grid_kl(files);
  EavesdropResult result{.variables = files[0].variables,
                         .episodes = {files[0].episodes.size(), files[1].episodes.size()},
                         .auc = auc_at(0),
                         .kl_histogram = kl.nats,
                         .chance_kl_histogram = kl.chance,
                         .kl_histogram_left_out = kl.left_out};
  for (const int length : round_lengths(longest_window(scores)))
    result.windows.emplace_back(length, auc_at(length));
  result.verdict = eavesdrop_verdict(result.auc);
  return result;
}

}  // namespace tacit
