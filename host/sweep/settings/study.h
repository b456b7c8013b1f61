// A study: settings, and a grid of values for some of them.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/sweep/settings/settings.h"

namespace tacit {

struct Assignment {
  std::string key;
  Json value;
  std::string place;  // Where the user wrote it.
};

struct GridAxis {
  std::string name;
  Json values;
  std::string place;
};

struct Study {
  std::string source;          // The file or preset, for messages.
  std::filesystem::path base;  // Where its relative paths start.
  Settings settings;
  std::vector<GridAxis> grid;
  std::string encoding = {};  // Of the files that it names, as in Context.
  // Earlier releases made a reward or an identity study's runs at every point of its grid, even
  // where that changed nothing. Their folders keep those runs, and their numbering.
  bool repeats_runs = false;
  // A key TRAINER.KEYWORD is an argument of a user's trainer, and no setting. These are the
  // trainer's name for each such key, and the values of those that are not in the grid.
  std::map<std::string, std::string> trainer_keys = {};
  Json trainer_values = Json::object();

  // Points count with the last axis fastest. Without a grid there is one.
  std::size_t grid_points() const;
  Json grid_values(std::size_t point) const;
  Settings settings_at(std::size_t point) const;

  bool is_trainers_key(const std::string& key) const { return trainer_keys.contains(key); }
  // By keyword.
  Json arguments_at(std::size_t point, const std::string& trainer) const;

  // Whether the axis of this name can change some run.
  using Changes = std::function<bool(const std::string& key)>;
  // The first point that differs from this one only along other axes. The run is made there alone.
  std::size_t first_alike(std::size_t point, const Changes& changes) const;
  // The grid's values, with null for those other axes.
  Json grid_cells(std::size_t point, const Changes& changes) const;

  // Each value that a world's parameter takes, in the settings or on the grid.
  std::vector<Assignment> parameter_values() const;

  // Where the relative paths in this setting start. For one from --set, that is not `base`.
  std::filesystem::path base_of(const std::string& key) const;

  // As a manifest holds it: its "kind", its "axes", its other "settings", and any "trainer_keys".
  Json describe() const;
};

// By the key `study`, and whether there is a key `env`. Throws InputError.
StudyKind study_kind(const Json& name, bool has_env, const std::string& place);

// Whether a study that a manifest describes has `repeats_runs`.
bool described_with_repeats(const Json& described);

// The reverse of describe, without its worlds. A setting that the manifest lacks has its default.
Study restore_study(const Json& described, const std::string& place);

// The product of these counts. Throws InputError where that is too many runs.
std::size_t count_runs(const Study& study, std::initializer_list<std::size_t> counts);

// Splits a run's number into an index per axis, the last axis first.
class Odometer {
 public:
  explicit Odometer(std::size_t number) : rest_(number) {}

  std::size_t next(std::size_t count) {
    const std::size_t index = rest_ % count;
    rest_ /= count;
    return index;
  }

 private:
  std::size_t rest_;
};

}  // namespace tacit
