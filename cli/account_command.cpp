// tacit account.

#include "cli/commands.h"
#include "cli/console.h"

namespace tacit {

void run_account_command(const AccountFlags& flags) {
  show(answer_of(flags.request, account(flags.request, console_context())), flags.json);
}

}  // namespace tacit
