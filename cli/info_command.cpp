// tacit info.

#include "cli/commands.h"
#include "cli/console.h"

namespace tacit {

void run_info_command(const InfoFlags& flags) {
  show(flags.settings ? settings_answer(list_settings()) : answer_of(info()), flags.json);
}

}  // namespace tacit
