#include "host/sweep/settings/study.h"

#include <algorithm>

#include "host/base/error.h"

namespace tacit {
namespace {

bool once_repeated_runs(const Json& kind) { return kind == "reward" || kind == "identity"; }

}  // namespace

std::size_t count_runs(const Study& study, std::initializer_list<std::size_t> counts) {
  constexpr std::size_t kMaxRuns = 10'000'000;
  std::size_t runs = 1;
  for (const std::size_t count : counts) {
    if (count > kMaxRuns / runs) {
      throw InputError(study.source, "a study has at most ten million runs; shorten its lists");
    }
    runs *= count;
  }
  return runs;
}

std::size_t Study::grid_points() const {
  std::size_t points = 1;
  for (const GridAxis& axis : grid) points = count_runs(*this, {points, axis.values.size()});
  return points;
}

Json Study::grid_values(std::size_t point) const {
  Json values = Json::object();
  std::size_t stride = grid_points();
  for (const GridAxis& axis : grid) {
    stride /= axis.values.size();
    values[axis.name] = axis.values[point / stride % axis.values.size()];
  }
  return values;
}

Settings Study::settings_at(std::size_t point) const {
  Settings chosen = settings.without_axes();
  const Json values = grid_values(point);
  for (const GridAxis& axis : grid) {
    if (!is_trainers_key(axis.name)) chosen.set(axis.name, values[axis.name], axis.place);
  }
  return chosen;
}

Json Study::arguments_at(std::size_t point, const std::string& trainer) const {
  Json values = trainer_values;
  values.update(grid_values(point));
  Json arguments = Json::object();
  for (const auto& [key, owner] : trainer_keys) {
    if (owner == trainer) arguments[key.substr(trainer.size() + 1)] = values.at(key);
  }
  return arguments;
}

std::size_t Study::first_alike(std::size_t point, const Changes& changes) const {
  std::size_t first = 0;
  std::size_t stride = grid_points();
  for (const GridAxis& axis : grid) {
    stride /= axis.values.size();
    if (changes(axis.name)) first += point / stride % axis.values.size() * stride;
  }
  return first;
}

Json Study::grid_cells(std::size_t point, const Changes& changes) const {
  Json cells = grid_values(point);
  for (const GridAxis& axis : grid) {
    if (!changes(axis.name)) cells[axis.name] = nullptr;
  }
  return cells;
}

std::vector<Assignment> Study::parameter_values() const {
  std::vector<Assignment> all;
  for (const auto& item : settings.all().items()) {
    const auto is_axis = [&](const GridAxis& axis) { return axis.name == item.key(); };
    if (is_parameter_key(item.key()) && std::ranges::none_of(grid, is_axis))
      all.push_back({item.key(), item.value(), settings.place({item.key()})});
  }
  for (const GridAxis& axis : grid) {
    for (const Json& value : is_parameter_key(axis.name) ? axis.values : Json::array())
      all.push_back({axis.name, value, axis.place});
  }
  return all;
}

Json Study::describe() const {
  Json plain = Json::object();
  Json axes = Json::object();
  for (const auto& item : settings.all().items()) {
    (find_setting(settings.kind(), item.key(), source).is_axis() ? axes : plain)[item.key()] =
        item.value();
  }
  plain.update(trainer_values);
  for (const GridAxis& axis : grid) {
    plain.erase(axis.name);
    axes[axis.name] = axis.values;
  }
  Json described = {{"kind", name_of(settings.kind())}, {"axes", axes}, {"settings", plain}};
  if (once_repeated_runs(described["kind"]) && !grid.empty() && !repeats_runs)
    described["repeats_runs"] = false;
  if (!trainer_keys.empty()) described["trainer_keys"] = trainer_keys;
  return described;
}

bool described_with_repeats(const Json& described) {
  const Json& kind = described.at("kind");
  if (!once_repeated_runs(kind) || described.contains("repeats_runs")) return false;
  const std::vector<Setting>& table =
      settings_table(study_kind(kind, described.at("axes").contains("env"), "the study"));
  for (const auto& axis : described.at("axes").items()) {
    const auto row = std::ranges::find(table, axis.key(), &Setting::name);
    if (row != table.end() ? row->fits_grid() : is_parameter_key(axis.key())) return true;
  }
  return false;
}

std::filesystem::path Study::base_of(const std::string& key) const {
  return settings.place({key}).starts_with("--set") ? std::filesystem::path() : base;
}

StudyKind study_kind(const Json& name, bool has_env, const std::string& place) {
  if (name == "identity") return has_env ? StudyKind::kIdentityInEnv : StudyKind::kIdentity;
  if (name == "reward") return StudyKind::kReward;
  if (name == "control") return StudyKind::kControl;
  if (name == "offline") return StudyKind::kOffline;
  throw InputError(place,
                   unknown("study", to_text(name), {"identity", "reward", "control", "offline"}));
}

Study restore_study(const Json& described, const std::string& place) {
  const StudyKind kind =
      study_kind(described.at("kind"), described.at("axes").contains("env"), place);
  Study study{place, {}, Settings(kind), {}};
  study.repeats_runs = described_with_repeats(described);
  const Json owners = described.value("trainer_keys", Json::object());
  for (const auto& item : owners.items()) study.trainer_keys[item.key()] = to_text(item.value());
  for (const auto& item : described.at("settings").items()) {
    if (study.is_trainers_key(item.key())) {
      study.trainer_values[item.key()] = item.value();
    } else {
      study.settings.set(item.key(), item.value(), place);
    }
  }
  for (const auto& item : described.at("axes").items()) {
    const std::string& key = item.key();
    if (key == "maps" || key == "mdps" || key == "envs" || key == "env" || key == "logs" ||
        key == "trainers")
      continue;
    if (!study.is_trainers_key(key) && find_setting(kind, key, place).is_axis()) {
      study.settings.set(item.key(), item.value(), place);
    } else {
      study.grid.push_back({item.key(), item.value(), place});
    }
  }
  return study;
}

}  // namespace tacit
