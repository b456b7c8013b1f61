#include "host/studies/reward/axes.h"

#include <algorithm>

#include "host/base/error.h"
#include "host/data/table/spelling.h"

namespace tacit {

Settings settings_in_world(Settings settings, const std::string& world) {
  if (const std::string key = own_discount_key(world); settings.was_set(key))
    settings.set("discount", Json(settings.at(key)), settings.place({key}));
  for (const auto& [name, discount] : settings.parameters(own_discount_key("")))
    settings.erase_parameter(own_discount_key(name));
  return settings;
}

void check_own_discounts(const Settings& settings, std::span<const WorldSource> worlds) {
  std::vector<std::string> names;
  for (const WorldSource& world : worlds) names.push_back(world.name());
  for (const auto& [name, discount] : settings.parameters(own_discount_key(""))) {
    if (std::count(names.begin(), names.end(), name) == 0)
      throw InputError(settings.place({own_discount_key(name)}), unknown("world", name, names));
  }
}

bool have_like_returns(std::span<const WorldSource> worlds, const Settings& settings) {
  return settings.parameters(own_discount_key("")).empty() &&
         std::ranges::all_of(worlds,
                             [](const WorldSource& world) { return world.map.has_value(); });
}

bool changes_world(const std::string& key, const WorldSource& world, const Settings& settings) {
  if (key.starts_with("lake.")) return world.map.has_value();
  if (key == "discount") return !settings.was_set(own_discount_key(world.name()));
  if (key.starts_with(own_discount_key(""))) return key == own_discount_key(world.name());
  if (!key.starts_with("weights.")) return true;
  return std::ranges::any_of(world.parts(), [&](const std::string& part) {
    return column_key(part) == column_key(key.substr(key.find('.') + 1));
  });
}

bool changes_method(const std::string& key, const Method& method) {
  if (key.starts_with("dqn.") && method.learner != Learner::kDqn) return false;
  if (key.starts_with("ppo.") && method.learner != Learner::kPpo) return false;
  const bool clips = method.mechanism == Mechanism::kGradient;
  if (key == "dqn.clip" || key == "ppo.clip" || key == "ppo.noise" || key == "accountant")
    return clips;
  if (key.starts_with("dqn.fn_")) return method.mechanism == Mechanism::kQFunction;
  if (key == "vi.sweeps") return method.mechanism == Mechanism::kBackup;
  if (key == "sensitivity") return method.has_epsilon() && !clips;
  return key != "delta" || method.has_epsilon();
}

bool changes_trainer(const std::string& key, const Study& study) {
  if (!key.starts_with("dqn.") && !key.starts_with("ppo.") && !key.starts_with("vi.") &&
      key != "accountant")
    return true;
  return std::ranges::none_of(study.settings.at("methods"), [&](const Json& name) {
    return changes_method(key, find_named(methods(), to_text(name), "method", "methods"));
  });
}

}  // namespace tacit
