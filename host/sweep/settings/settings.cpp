#include "host/sweep/settings/settings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"

namespace tacit {
namespace {

using Type = Domain::Type;
using Form = Setting::Form;

constexpr std::int64_t kMaxSeedCount = 1'000'000;

std::string describe(const Domain& domain) {
  if (domain.type == Type::kBoolean) return "true or false";
  if (domain.type == Type::kText) {
    return domain.choices.empty() ? "text" : fmt::format("{}", fmt::join(domain.choices, " | "));
  }
  if (domain.type == Type::kInteger) {
    return fmt::format("a whole number from {} to {}{}", domain.low, domain.high,
                       domain.allows_auto ? ", or auto" : "");
  }
  return fmt::format("a number {} {:g} and {} {:g}{}{}", domain.excludes_low ? "above" : "at least",
                     domain.low, domain.excludes_high ? "below" : "at most", domain.high,
                     domain.allows_infinity ? ", or inf" : "",
                     domain.allows_auto ? ", or auto" : "");
}

bool contains(const Domain& domain, double number) {
  if (domain.allows_infinity && number == HUGE_VAL) return true;
  if (domain.type == Type::kInteger && number != std::floor(number)) return false;
  return (domain.excludes_low ? number > domain.low : number >= domain.low) &&
         (domain.excludes_high ? number < domain.high : number <= domain.high);
}

Json checked_item(const Setting& setting, const Json& value, const std::string& place) {
  const Domain& domain = setting.domain;
  if (domain.allows_auto && value == "auto") return value;
  if (domain.type == Type::kBoolean && value.is_boolean()) return value;
  if (domain.type == Type::kText && value.is_string()) {
    const auto text = value.get<std::string>();
    const auto& choices = domain.choices;
    if (choices.empty() || std::count(choices.begin(), choices.end(), text) > 0) return value;
    throw InputError(place, setting.name + ": " + unknown("value", text, choices));
  }
  const bool wants_number = domain.type == Type::kInteger || domain.type == Type::kReal;
  if (wants_number && (value.is_number() || value == "inf") && contains(domain, to_double(value))) {
    return domain.type == Type::kReal ? json_number(to_double(value))
                                      : Json(value.get<std::int64_t>());
  }
  const bool is_nan = value.is_number() && std::isnan(value.get<double>());
  throw InputError(place, fmt::format("{} takes {}, not {}", setting.name, describe(domain),
                                      is_nan ? "NaN" : short_literal(value)));
}

Json seeds_from_count(const Setting& setting, const Json& count, const std::string& place) {
  Setting counter = setting;
  counter.domain.low = 1;
  counter.domain.high = kMaxSeedCount;
  const auto end = checked_item(counter, count, place).get<std::int64_t>();
  Json seeds = Json::array();
  for (std::int64_t seed = 0; seed < end; ++seed) seeds.push_back(seed);
  return seeds;
}

bool has_setting(StudyKind kind, std::string_view name) {
  const std::vector<Setting>& table = settings_table(kind);
  return std::any_of(table.begin(), table.end(),
                     [&](const Setting& row) { return row.name == name; });
}

Json one_item(const std::string& name, const Json& value, const std::string& place) {
  Setting setting = find_setting(StudyKind::kReward, name + "s", place);
  setting.name = name;
  return checked_item(setting, value, place);
}

}  // namespace

std::string name_of(StudyKind kind) {
  if (kind == StudyKind::kControl) return "control";
  if (kind == StudyKind::kOffline) return "offline";
  return kind == StudyKind::kReward ? "reward" : "identity";
}

std::string Setting::accepts() const {
  if (takes_flags()) return "a number, true or false, or a table's file";
  if (form == Form::kSingle || form == Form::kWorld || form == Form::kParameter)
    return describe(domain);
  if (form == Form::kSeeds) return "a count, or a list of whole numbers";
  return "a list, each " + describe(domain);
}

Json Setting::checked(const Json& value, const std::string& place) const {
  if (takes_flags() && (value.is_boolean() || value.is_string())) return value;
  if (form == Form::kSingle || form == Form::kParameter || form == Form::kWorld)
    return checked_item(*this, value, place);
  if (form == Form::kSeeds && !value.is_array()) return seeds_from_count(*this, value, place);
  Json items = Json::array();
  std::set<Json> seen;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    items.push_back(checked_item(*this, item, place));
    if (!is_one_list() && !seen.insert(items.back()).second) {
      throw InputError(place, fmt::format("{} lists {} twice", name, to_text(items.back())));
    }
  }
  if (items.empty() && form != Form::kList && form != Form::kNumbers && name != "maps" &&
      name != "mdps" && name != "methods")
    throw InputError(place, name + " is empty");
  if (form == Form::kWidths && items.size() >= Mlp::kMaxLayers) {
    throw InputError(place, fmt::format("{} takes at most {} widths", name, Mlp::kMaxLayers - 1));
  }
  return items;
}

Setting find_setting(StudyKind kind, std::string_view name, const std::string& place) {
  for (const Setting& row : settings_table(kind)) {
    if (row.form != Form::kParameter ||
        !name.starts_with(row.name.substr(0, row.name.rfind('.') + 1)))
      continue;
    Setting parameter = row;
    parameter.name = name;
    return parameter;
  }
  if (kind == StudyKind::kIdentityInEnv && has_setting(StudyKind::kIdentity, name) &&
      !has_setting(kind, name))
    throw InputError(place,
                     fmt::format("{} is for the paper's car, and this study has an env", name));
  return find_named(settings_table(kind), name, name_of(kind) + " study key", place);
}

bool is_parameter_key(std::string_view key) {
  return key.starts_with("env.") || key.starts_with("rewards.") || key.starts_with("weights.") ||
         key.starts_with("rename.") || key.starts_with("hold_out.") ||
         key.starts_with("discounts.");
}

double checked_epsilon(const Json& value, const std::string& place) {
  return to_double(one_item("epsilon", value, place));
}

std::int64_t checked_seed(const Json& value, const std::string& place) {
  return one_item("seed", value, place).get<std::int64_t>();
}

Settings::Settings(StudyKind kind) : kind_(kind) {
  for (const Setting& setting : settings_table(kind)) {
    if (setting.form == Form::kParameter) continue;
    values_[setting.name] = setting.checked(setting.fallback, "the table of settings");
  }
}

void Settings::set(const std::string& name, const Json& value, const std::string& place) {
  values_[name] = find_setting(kind_, name, place).checked(value, place);
  places_[name] = place;
}

void Settings::erase_parameter(const std::string& name) {
  values_.erase(name);
  places_.erase(name);
}

Settings Settings::without_axes() const {
  Settings copy(kind_, places_);
  for (const Setting& setting : settings_table(kind_)) {
    if (!setting.is_axis() && setting.form != Form::kParameter)
      copy.values_[setting.name] = at(setting.name);
  }
  for (const auto& [name, place] : places_) {
    if (is_parameter_key(name)) copy.values_[name] = at(name);
  }
  return copy;
}

std::map<std::string, Json> Settings::parameters(const std::string& prefix) const {
  std::map<std::string, Json> found;
  for (const auto& [name, place] : places_) {
    if (name.starts_with(prefix)) found[name.substr(prefix.size())] = at(name);
  }
  return found;
}

std::string Settings::place(std::initializer_list<std::string> names) const {
  for (const std::string& name : names) {
    if (const auto found = places_.find(name); found != places_.end()) return found->second;
  }
  return "the default of " + *names.begin();
}

void Settings::require(bool holds, std::initializer_list<std::string> names,
                       const std::string& rule) const {
  if (!holds) throw InputError(place(names), rule);
}

}  // namespace tacit
