#include "python/bindings/arguments.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "python/bindings/tables.h"
#include "verbs/values.h"

namespace tacit::python {
namespace {

[[noreturn]] void refuse(const Json& value, const std::string& place, const char* takes) {
  const bool is_nan = value.is_number() && std::isnan(value.get<double>());
  throw InputError(place, fmt::format("it takes {}, not {}", takes,
                                      is_nan            ? "NaN"
                                      : value.is_null() ? "None"
                                                        : short_literal(value)));
}

// As a flag's value, in the place that an error names.
std::string written_as(const Json& value) {
  return short_literal(value) == to_literal(value) ? to_text(value) : "...";
}

// A mapping stands for each of its keys. `written` is what comes before a value on the command
// line.
void add_setting(Overrides& all, const std::string& key, const Json& value,
                 const std::string& written) {
  if (!value.is_object()) return all.push_back({key, as_value(value), written + written_as(value)});
  for (const auto& [name, item] : value.items()) {
    const std::string before =
        written.ends_with('=') ? written.substr(0, written.size() - 1) + '.' : written;
    add_setting(all, key.empty() ? name : fmt::format("{}.{}", key, name), item,
                before + name + "=");
  }
}

}  // namespace

std::string flag_of(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return "--" + name;
}

template <>
bool typed(const Json& value, const std::string& place) {
  if (!value.is_boolean()) refuse(value, place, "True or False");
  return value.get<bool>();
}

template <>
double typed(const Json& value, const std::string& place) {
  if (!value.is_number() && value != "inf") refuse(value, place, "a number");
  return to_double(value);
}

template <>
int typed(const Json& value, const std::string& place) {
  const double number = value.is_number() ? value.get<double>() : NAN;
  if (!(std::abs(number) <= 2e9 && number == std::floor(number)))
    refuse(value, place, "a whole number of at most two billion");
  return static_cast<int>(number);
}

template <>
std::string typed(const Json& value, const std::string& place) {
  if (!value.is_string()) refuse(value, place, "text");
  return value.get<std::string>();
}

Json Arguments::mapping(const char* name) const {
  Json given = has(name) ? json(name) : Json::object();
  if (!given.is_object()) refuse(given, flag_of(name), "a mapping from names");
  return given;
}

World Arguments::world() const { return nb::cast<World>(object("world")); }

std::optional<double> Arguments::epsilon() const {
  if (!has("epsilon")) return std::nullopt;
  const Json given = json("epsilon");
  return checked_epsilon(given, "--epsilon " + written_as(given));
}

std::int64_t Arguments::seed() const {
  const Json given = json("seed");
  return checked_seed(given, "--seed " + written_as(given));
}

Renames Arguments::renames() const {
  Renames renames;
  const Json given = mapping("rename");
  for (const auto& [ours, theirs] : given.items())
    renames[ours] = typed<std::string>(theirs, "--rename " + ours);
  return renames;
}

Overrides Arguments::settings() const {
  struct Shortcut {
    const char *name, *key, *written;
  };
  static constexpr Shortcut kShortcuts[] = {
      {"weights", "weights", "--weights "},
      {"rename", "rename", "--rename "},
      {"wind", "lake.wind", "--wind "},
      {"tile_rewards", "lake.rewards", "--rewards "},
      {"discount", "discount", "--discount "},
      {"delta", "delta", "--delta "},
      {"sensitivity", "sensitivity", "--sensitivity "},
      {"l1_weight", "attack.l1_weight", "--l1-weight "},
      {"shuffles", "attack.shuffles", "--shuffles "},
      {"scales", "actor_critic.scales", "scales="},
      {"reward_scale", "actor_critic.reward_scale", "reward_scale="}};
  Overrides all;
  for (const nb::handle given : object("settings")) {
    const Json settings = from_python(given, "settings");
    if (!settings.is_object()) refuse(settings, "settings", "a mapping from keys to values");
    add_setting(all, "", settings, "--set ");
  }
  for (const auto& [name, key, written] : kShortcuts) {
    if (has(name)) add_setting(all, key, json(name), written);
  }
  return all;
}

PolicyInput policy_of(nb::handle given) {
  const auto kind = typed<std::string>(from_python(given[0], "policy"), "policy");
  const nb::object first = given[1];
  if (auto table = table_of(first)) {
    using enum PolicyTable::Kind;
    return PolicyTable{std::move(*table), kind == "logits"         ? kLogits
                                          : kind == "q_values"     ? kQValues
                                          : kind == "trajectories" ? kTrajectories
                                                                   : kPolicy};
  }
  if (nb::isinstance<nb::str>(first)) {
    const auto path = typed<std::string>(from_python(first, flag_of(kind)), flag_of(kind));
    if (kind == "logits") return LogitsFile{path};
    if (kind == "q_values") return QValuesFile{path};
    if (kind == "trajectories") return TrajectoriesFile{path};
    return PolicyFile{path};
  }
  if (kind == "actions") return Actions{from_array<int>(first)};
  if (kind == "trajectories")
    return WatchedSteps{from_array<int>(first), from_array<int>(given[2])};
  if (kind == "logits") return Logits{from_array<double>(first)};
  if (kind == "q_values") return QValues{from_array<double>(first)};
  return Probabilities{from_array<double>(first)};
}

}  // namespace tacit::python
