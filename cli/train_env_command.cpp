// tacit train --env.

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "tacit/control.h"

namespace tacit {

void run_train_env_command(const TrainFlags& flags) {
  const ControlRequest request{.env = *flags.env,
                               .method = flags.method,
                               .epsilon = parse_epsilon(flags.privacy.epsilon),
                               .seed = parse_seed(flags.seed),
                               .settings = overrides_of(flags.world, flags.privacy),
                               .weights_file = flags.out};
  const ControlResult result = train_control(request, context_of(flags.compute));
  Json answer = {{"env", result.env},
                 {"method", request.method},
                 {"seed", request.seed},
                 {"epsilon", json_number(result.epsilon)},
                 {"delta", result.delta},
                 {"privacy_unit", result.privacy_unit},
                 {"sigma", result.sigma},
                 {"status", result.diverged ? "diverged" : "ok"},
                 {"return", json_number(result.mean_return)},
                 {"random_return", json_number(result.random_return)},
                 {"steps", result.steps}};
  if (result.users > 0) answer["users"] = result.users;
  for (const auto& [name, value] : result.measures) answer["measure." + name] = json_number(value);
  if (flags.compute.json) {
    answer["note"] = result.note;
    print_json(answer);
  } else {
    const std::string note = result.sigma > 0 ? result.note + "\n" : "";
    print(format_fields(answer) + "\n" + wrapped(result.guarantee + "\n" + note));
  }
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
}

}  // namespace tacit
