#include "host/reward/leak.h"

#include "irl/chance.h"

namespace tacit {

AttackOptions attack_options(const Settings& settings) {
  return {settings.real("attack.l1_weight"), settings.real("attack.prior_deviation"),
          settings.real_or("attack.discount", -1)};
}

Leak measure_leak(const World& world, const Attack& attack, const Observation& seen,
                  const Settings& settings, int threads) {
  const AttackOptions options = attack_options(settings);
  const auto recovery = world.recover(attack, options, seen);
  const Distances found = recovery_distances(world.space, world.rewards, *recovery);
  const std::vector<Distances> shuffled =
      world.null_scores(World::Null::kShuffledReward, attack, options,
                        recovery->usable() ? settings.integer("attack.shuffles") : 0, threads);
  const Distances chance = chance_level(shuffled);

  Json cells = {{"degenerate", recovery->failed() ? Json() : Json(recovery->degenerate())}};
  for (const auto& [name, measure] : kMeasures) cells[name] = json_number(found.*measure);
  if (recovery->usable()) cells["sign_changes"] = static_cast<int>(found.sign_changes);
  for (const auto& [name, measure] : kMeasures) {
    cells[std::string("chance_") + name] =
        std::isnan(found.*measure) ? Json() : json_number(chance.*measure);
  }
  return {recovery, cells};
}

double leak_p_value(const World& world, const Attack& attack, const Leak& leak,
                    const Settings& settings, int threads) {
  const double observed = to_double(leak.cells["correlation"]);
  if (std::isnan(observed)) return observed;
  const auto against = [&](World::Null null) {
    return p_value(world.null_scores(null, attack, attack_options(settings),
                                     settings.integer("attack.shuffles"), threads),
                   observed);
  };
  return std::max(against(World::Null::kShuffledReward), against(World::Null::kRandomPolicy));
}

}  // namespace tacit
