#include "verbs/argument.h"

#include <cmath>

#include <fmt/format.h>

#include "verbs/backend.h"
#include "verbs/values.h"

namespace tacit {
namespace {

bool is_whole_within(const Json& value, double limit) {
  const double number = value.is_number() ? value.get<double>() : NAN;
  return std::abs(number) <= limit && number == std::floor(number);
}

}  // namespace

std::string written_as(const Json& value) {
  return short_literal(value) == to_literal(value) ? to_text(value) : "...";
}

void refuse_value(const Json& value, const std::string& place, const char* takes) {
  const bool is_nan = value.is_number() && std::isnan(value.get<double>());
  throw InputError(place, fmt::format("it takes {}, not {}", takes,
                                      is_nan            ? "NaN"
                                      : value.is_null() ? "None"
                                                        : short_literal(value)));
}

void add_settings(Overrides& all, const std::string& key, const Json& value,
                  const std::string& written) {
  if (!value.is_object()) return all.push_back({key, as_value(value), written + written_as(value)});
  for (const auto& [name, item] : value.items()) {
    const std::string before =
        written.ends_with('=') ? written.substr(0, written.size() - 1) + '.' : written;
    add_settings(all, key.empty() ? name : fmt::format("{}.{}", key, name), item,
                 before + name + "=");
  }
}

void read_into(bool& member, Argument& given) {
  if (!given.value.is_boolean()) refuse_value(given.value, given.flag, "True or False");
  member = given.value.get<bool>();
}

void read_into(int& member, Argument& given) {
  if (!is_whole_within(given.value, 2e9))
    refuse_value(given.value, given.flag, "a whole number of at most two billion");
  member = given.value.get<int>();
}

void read_into(std::int64_t& member, Argument& given) {
  if (!given.value.is_number_integer() && !is_whole_within(given.value, 9e18))
    refuse_value(given.value, given.flag, "a whole number");
  member = given.value.get<std::int64_t>();
}

void read_into(double& member, Argument& given) {
  if (!given.value.is_number() && given.value != "inf")
    refuse_value(given.value, given.flag, "a number");
  member = to_double(given.value);
}

void read_into(std::string& member, Argument& given) {
  if (!given.value.is_string()) refuse_value(given.value, given.flag, "text");
  member = given.value.get<std::string>();
}

void read_into(Renames& member, Argument& given) {
  for (const auto& [ours, theirs] : given.value.items())
    member[ours] = typed<std::string>(theirs, given.flag + " " + ours);
}

void read_into(BackendChoice& member, Argument& given) {
  member = backend_named(typed<std::string>(given.value, given.flag), given.flag);
}

void read_into(Precision& member, Argument& given) {
  member = precision_named(typed<std::string>(given.value, given.flag), given.flag);
}

void read_into(PolicyInput& member, Argument& given) {
  if (given.object.has_value()) {
    member = std::any_cast<PolicyInput>(std::move(given.object));
    return;
  }
  const auto path = typed<std::string>(given.value, given.flag);
  member = given.flag == "--logits"         ? PolicyInput(LogitsFile{path})
           : given.flag == "--q-values"     ? PolicyInput(QValuesFile{path})
           : given.flag == "--trajectories" ? PolicyInput(TrajectoriesFile{path})
                                            : PolicyInput(PolicyFile{path});
}

void read_into(Trainer& member, Argument& given) {
  member = std::any_cast<Trainer>(std::move(given.object));
}

void read_into(std::array<PolicySet, 2>& member, Argument& given) {
  if (given.object.has_value()) {
    member = std::any_cast<std::array<PolicySet, 2>>(std::move(given.object));
  } else {
    member = {to_text(given.value.at(0)), to_text(given.value.at(1))};
  }
}

}  // namespace tacit
