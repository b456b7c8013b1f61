// tacit train.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {
namespace {

std::optional<std::int64_t> seed_in(const TrainFlags& flags) {
  return flags.seed ? std::optional(parse_seed(*flags.seed)) : std::nullopt;
}

void train_in_env(const TrainFlags& flags) {
  const ControlRequest request{.env = *flags.env,
                               .method = flags.method,
                               .epsilon = parse_epsilon(flags.privacy.epsilon),
                               .seed = seed_in(flags),
                               .settings = overrides_of(flags.world, flags.privacy),
                               .weights_file = flags.out};
  const ControlResult result = train_control(request, context_of(flags.compute));
  show(answer_of(request, result), flags.compute.json);
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
}

}  // namespace

void run_train_command(const TrainFlags& flags) {
  if (flags.env) return train_in_env(flags);
  if (!flags.world.map && !flags.world.mdp)
    throw InputError("--env, --map or --mdp", "one of them must name the world");
  const TrainRequest request{.world = world_of(flags.world, flags.compute, flags.privacy),
                             .method = flags.method,
                             .epsilon = parse_epsilon(flags.privacy.epsilon),
                             .seed = seed_in(flags),
                             .policy_file = flags.out,
                             .q_values_file = flags.q_values};
  const TrainResult result = train(request, context_of(flags.compute));
  show(answer_of(request, result), flags.compute.json);
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
}

}  // namespace tacit
