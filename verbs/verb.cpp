#include "verbs/verb.h"

#include <algorithm>

#include "host/base/progress.h"

namespace tacit {

void Arguments::add(const std::string& name, Argument argument) {
  const Option& option = *options_.find(name);
  const bool is_named = option.takes == Takes::kNamedTexts || option.takes == Takes::kNamedNumbers;
  if (is_named && !argument.value.is_object())
    refuse_value(argument.value, argument.flag, "a mapping from names");
  if (is_named && argument.value.empty()) return;
  if (option.takes == Takes::kSwitch && !typed<bool>(argument.value, argument.flag)) return;
  if (option.check != nullptr) argument.value = option.check(argument.value, argument.place());
  given_.insert_or_assign(name, std::move(argument));
}

void Arguments::check_combination(const std::string& verb) const {
  const auto is_given = [&](const std::string& name) { return has(name); };
  for (const Option& option : options_) {
    if (option.is_required && !has(option.name))
      throw InputError(verb, (option.is_positional ? option.name : option.flag()) + " is required");
    if (!has(option.name)) continue;
    const auto clash = std::ranges::find_if(option.excluded, is_given);
    if (clash != option.excluded.end())
      throw InputError(verb, option.flag() + " excludes " + options_.find(*clash)->flag());
    if (!option.needed.empty() && std::ranges::none_of(option.needed, is_given))
      throw InputError(verb, option.flag() + " requires --" + option.needed.front());
  }
}

const Json& Arguments::value(const std::string& name) const {
  static const Json none;
  return has(name) ? given_.at(name).value : none;
}

void Arguments::require_one_policy(const std::string& verb) const {
  const auto is_given_policy = [&](const Option& option) {
    return option.takes == Takes::kPolicy && has(option.name);
  };
  if (std::ranges::count_if(options_, is_given_policy) != 1)
    throw InputError(verb, "give either --policy, --logits, --q-values or --trajectories");
}

Overrides Arguments::settings() const {
  Overrides all = has("set") ? std::any_cast<Overrides>(given_.at("set").object) : Overrides();
  for (const Option& option : options_) {
    if (option.setting.empty() || !has(option.name)) continue;
    const Argument& given = given_.at(option.name);
    add_settings(all, option.setting, given.value, given.flag + " ");
    if (!given.value.is_object()) all.back().place = given.place();
  }
  return all;
}

void Arguments::fill(std::type_index type, void* request) {
  for (const Option& option : options_) {
    if (has(option.name) && option.setters.contains(type))
      option.setters.at(type)(request, given_.at(option.name));
  }
}

World Arguments::world(const Context& context) const {
  if (has("world")) return std::any_cast<World>(given_.at("world").object);
  if (has("map")) return World::from_map(to_text(value("map")), settings(), context.encoding);
  if (!has("mdp")) throw InputError("--map or --mdp", "one of them must name the world");
  World world = World::from_mdp(to_text(value("mdp")), settings(), context.encoding);
  notify(context, "Read " + world.summary());
  return world;
}

}  // namespace tacit
