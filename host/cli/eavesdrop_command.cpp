// tacit eavesdrop.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/common.h"
#include "host/eavesdrop/grid_kl.h"
#include "host/input/error.h"
#include "host/input/limits.h"
#include "host/results/table.h"
#include "host/schedule/progress.h"

namespace tacit {
namespace {

Trajectories load_trajectories(const std::string& file) {
  Trajectories read = parse_trajectories(read_text(file, kMaxTrajectoryBytes), file);
  if (read.episodes.size() < kLeastEpisodes) {
    throw InputError(file, fmt::format("it has {} episodes of two steps or more, and needs {}: the "
                                       "classifier is scored on episodes that it did not train on",
                                       read.episodes.size(), kLeastEpisodes));
  }
  return read;
}

Json window_row(const Json& length, const Auc& auc) {
  return {{"window", length},
          {"auc", auc.value},
          {"auc_low", auc.low},
          {"auc_high", auc.high},
          {"chance_auc", 0.5},
          {"reference_windows", auc.windows[0]},
          {"observed_windows", auc.windows[1]}};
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
      "{:.3f}), "
      "where chance is 0.5",
      whole.value, whole.low, whole.high);
  if (whole.low > 0.5) return "The classifier tells the two apart: " + figures + ".";
  return "The classifier did not tell the two apart: " + figures +
         ". That does not show that they are the same: more episodes, or an eavesdropper who knows "
         "the policies, may do better.";
}

}  // namespace

int run_eavesdrop_command(const EavesdropFlags& flags) {
  const std::int64_t seed = parse_seed(flags.seed);
  const TwoFiles files = {load_trajectories(flags.reference), load_trajectories(flags.observed)};
  if (files[0].variables != files[1].variables) {
    throw InputError(flags.observed,
                     fmt::format("its state variables are {}, and those of {} are {}",
                                 fmt::join(files[1].variables, ", "), flags.reference,
                                 fmt::join(files[0].variables, ", ")));
  }
  const Samples scores = held_out_scores(files, seed, *choose_backend(flags.compute));
  const auto auc_at = [&](int length) {
    throw_if_interrupted();
    return area_under_curve({window_means(scores[0], length), window_means(scores[1], length)});
  };
  Json windows = Json::array();
  for (const int length : round_lengths(longest_window(scores))) {
    windows.push_back(window_row(length, auc_at(length)));
  }
  const Auc whole = auc_at(0);
  const GridKl kl = grid_kl(files);

  Json answer = {{"variables", files[0].variables},
                 {"episodes", {files[0].episodes.size(), files[1].episodes.size()}},
                 {"held_out_episodes", whole.windows},
                 {"kl_histogram", json_number(kl.nats)},
                 {"chance_kl_histogram", json_number(kl.chance)}};
  if (flags.compute.json) {
    answer.update({{"kl_histogram_left_out", kl.left_out.empty() ? Json() : Json(kl.left_out)},
                   {"auc", whole.value},
                   {"auc_low", whole.low},
                   {"auc_high", whole.high},
                   {"chance_auc", 0.5},
                   {"windows", windows},
                   {"verdict", eavesdrop_verdict(whole)}});
    print_json(answer);
    return 0;
  }
  windows.push_back(window_row("episode", whole));
  print(
      format_fields(answer) + "\n" + format_table(windows) + "\n" +
      wrapped(eavesdrop_verdict(whole) + "\n" +
              (kl.left_out.empty() ? "" : "The histogram KL is left out: " + kl.left_out + ".\n")));
  return 0;
}

}  // namespace tacit
