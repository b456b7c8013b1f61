// tacit release.

#include "cli/console.h"
#include "cli/flags.h"
#include "host/sweep/settings/study_file.h"

namespace tacit {
namespace {

void release_logs(const ReleaseFlags& flags) {
  LogReleaseRequest request{.logs = *flags.logs,
                            .epsilon = *parse_epsilon(flags.privacy.epsilon),
                            .out = flags.out,
                            .settings = overrides_of(flags.world, flags.privacy),
                            .user = flags.user};
  if (flags.reward_step)
    request.reward_step = number_in(*flags.reward_step, "--reward-step " + *flags.reward_step);
  show(answer_of(request, release_from_logs(request, context_of(flags.compute))),
       flags.compute.json);
}

}  // namespace

void run_release_command(const ReleaseFlags& flags) {
  if (!flags.out && !flags.preview) throw InputError("release", "--out is required, or --preview");
  if (flags.logs) return release_logs(flags);
  const Given& sensitivity = flags.privacy.sensitivity;
  if (!sensitivity && flags.protect.empty())
    throw InputError("release", "--sensitivity is required, or --protect, or --logs");
  // The world's settings check the sensitivity.
  ReleaseRequest request{world_of(flags.world, flags.compute, flags.privacy),
                         *parse_epsilon(flags.privacy.epsilon),
                         sensitivity ? to_double(parse_value(*sensitivity)) : 0, flags.out};
  for (const auto& [name, text, place] : named_items("--protect", flags.protect, "NAME=AMOUNT"))
    request.protect.push_back({name, number_in(text, place)});
  const Context context = context_of(flags.compute);
  show(flags.preview ? answer_of(preview_release(request, context))
                     : answer_of(request, release(request, context)),
       flags.compute.json);
}

}  // namespace tacit
