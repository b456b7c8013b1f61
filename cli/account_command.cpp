// tacit account.

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/table.h"

namespace tacit {

void run_account_command(const AccountFlags& flags) {
  const AccountRequest& request = flags.request;
  const AccountResult result = account(request, console_context());
  Json answer = {{"accountant", request.accountant},
                 {"sample_rate", request.sample_rate},
                 {"steps", request.steps},
                 {"delta", request.delta},
                 {"sigma", result.sigma},
                 {"epsilon", json_number(result.epsilon)},
                 {"privacy_unit", result.privacy_unit}};
  if (flags.json) return print_json(answer);
  // In full: a sigma that was rounded down for display would overspend.
  for (const char* name : {"sample_rate", "sigma", "epsilon"}) answer[name] = to_text(answer[name]);
  print(format_fields(answer) +
        "\nε covers adding or removing one sampled record; in tacit's learners, one transition.\n");
}

}  // namespace tacit
