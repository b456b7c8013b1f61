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
                 {"return", preview.mean_return},
                 {"return_low", preview.low_return},
                 {"return_high", preview.high_return},
                 {"optimal_return", preview.optimal_return},
                 {"random_return", preview.random_return},
                 {"normalized_return", json_number(preview.normalized_return)}};
  if (!as_json) return print(format_fields(answer) + "\n" + wrapped(preview.summary + "\n"));
  answer["summary"] = preview.summary;
  print_json(answer);
}

}  // namespace

void run_release_command(const ReleaseFlags& flags) {
  if (!flags.out && !flags.preview) throw InputError("release", "--out is required, or --preview");
  // Both flags are required, and the world's settings check the sensitivity.
  const ReleaseRequest request{world_of(flags.world, flags.privacy),
                               *parse_epsilon(flags.privacy.epsilon),
                               to_double(parse_value(*flags.privacy.sensitivity)), flags.out};
  const Context context = context_of(flags.compute);
  if (flags.preview) return show_preview(preview_release(request, context), flags.compute.json);
  Json answer = as_json(release(request, context).certificate);
  answer["out"] = valid_text(*flags.out);
  flags.compute.json ? print_json(answer) : print(format_fields(answer));
}

}  // namespace tacit
