// tacit release.

#include "api/json_forms.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "host/base/text_file.h"
#include "host/settings/study_file.h"

namespace tacit {

namespace {

void show_preview(const ReleasePreview& preview, bool as_json) {
  Json answer = {{"sigma", preview.sigma},
                 {"releases", preview.releases},
                 {"return", json_number(preview.mean_return)},
                 {"return_low", json_number(preview.low_return)},
                 {"return_high", json_number(preview.high_return)},
                 {"optimal_return", preview.optimal_return},
                 {"random_return", preview.random_return},
                 {"normalized_return", json_number(preview.normalized_return)}};
  if (!as_json) return print(format_fields(answer) + "\n" + wrapped(preview.summary + "\n"));
  answer["summary"] = preview.summary;
  print_json(answer);
}

void show_release(const Certificate& certificate, const Json& more, const ReleaseFlags& flags) {
  Json answer = as_json(certificate);
  answer.update(more);
  answer["out"] = valid_text(*flags.out);
  if (flags.compute.json) return print_json(answer);
  answer.erase("protect");  // The neighbours say it in words.
  print(format_fields(answer));
}

void release_logs(const ReleaseFlags& flags) {
  const LogReleaseResult result =
      release_from_logs({*flags.logs, *parse_epsilon(flags.privacy.epsilon),
                         number_in(*flags.reward_step, "--reward-step " + *flags.reward_step),
                         flags.out, overrides_of(flags.world, flags.privacy)},
                        context_of(flags.compute));
  show_release(result.certificate, {{"states", result.states.size()}}, flags);
}

}  // namespace

void run_release_command(const ReleaseFlags& flags) {
  if (!flags.out && !flags.preview) throw InputError("release", "--out is required, or --preview");
  if (flags.logs) return release_logs(flags);
  const Given& sensitivity = flags.privacy.sensitivity;
  if (!sensitivity && flags.protect.empty())
    throw InputError("release", "--sensitivity is required, or --protect, or --logs");
  // The world's settings check the sensitivity.
  ReleaseRequest request{world_of(flags.world, flags.privacy),
                         *parse_epsilon(flags.privacy.epsilon),
                         sensitivity ? to_double(parse_value(*sensitivity)) : 0, flags.out};
  for (const auto& [name, text, place] : named_items("--protect", flags.protect, "NAME=AMOUNT"))
    request.protect.push_back({name, number_in(text, place)});
  const Context context = context_of(flags.compute);
  if (flags.preview) return show_preview(preview_release(request, context), flags.compute.json);
  show_release(release(request, context).certificate, Json::object(), flags);
}

}  // namespace tacit
