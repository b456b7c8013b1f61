// tacit release.

#include "api/json_forms.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "host/base/text_file.h"
#include "host/settings/study_file.h"

namespace tacit {

void run_release_command(const ReleaseFlags& flags) {
  // Both flags are required, and the world's settings check the sensitivity.
  const ReleaseRequest request{world_of(flags.world, flags.privacy),
                               *parse_epsilon(flags.privacy.epsilon),
                               to_double(parse_value(*flags.privacy.sensitivity)), flags.out};
  Json answer = as_json(release(request, context_of(flags.compute)).certificate);
  answer["out"] = valid_text(flags.out);
  flags.compute.json ? print_json(answer) : print(format_fields(answer));
}

}  // namespace tacit
