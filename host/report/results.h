// A result folder, read for a report. The folder is never changed.
#pragma once

#include <optional>
#include <set>

#include "host/report/choice.h"
#include "host/report/intervals.h"
#include "host/report/measure_ranges.h"
#include "host/studies/reward/own_trainer.h"
#include "host/sweep/experiment.h"

namespace tacit {

// Learning curves are drawn from so many seeds at most.
constexpr std::size_t kCurveSeeds = 64;

struct Results {
  // Throws InputError.
  Results(const std::filesystem::path& folder, Average average, const Context& context);

  // From then on, all() of each frame has only the rows of its headline.
  void show(Choice chosen);

  // A column over some rows. Runs without a value are left out.
  Estimate estimate(const Frame& frame, const Rows& rows, const std::string& column) const;
  Estimate estimate(const Rows& rows, const std::string& column) const {
    return estimate(this->rows, rows, column);
  }

  // The same as text.
  std::string in_words(const Rows& rows, const std::string& column) const;
  // Its value alone.
  double average_of(const Rows& rows, const std::string& column) const;

  // How many runs these rows are of, and how many of them failed or were degenerate.
  std::string tally(const Rows& rows) const;

  std::size_t failed_runs(const Rows& rows) const;

  // Reads the record of a row's run again.
  Json record_of(std::uint32_t row) const;
  // For a message about that record.
  std::string record_name(std::uint32_t row) const;
  // Those of a row's run, in its own world.
  Settings settings_of(std::uint32_t row) const;

  // Null for one of tacit's methods.
  const Trainer* trainer_named(const std::string& name) const;
  // Of a method or a trainer.
  bool has_epsilon(const std::string& method) const;
  // What it does, in a few words.
  std::string description_of(const std::string& method) const;

  StudyKind kind() const { return experiment->study().settings.kind(); }
  bool is_in_car() const { return kind() == StudyKind::kIdentity; }
  // Of a simulator. A world's file may have a built-in world's name.
  bool is_built_in(const std::string& world) const;
  std::vector<std::string> grid_axes() const;
  // Those that get figures of their own, since a section's other figures have one value of each.
  std::vector<std::string> drawn_axes() const;

  std::filesystem::path folder;
  Average average;
  Context context;
  Json manifest;
  std::unique_ptr<Experiment> experiment;
  std::vector<std::string> task_columns;  // All that tell runs apart, but the seed.
  Frame rows;                             // Those of results.csv, with `run`, a number per run.
  std::vector<WorldSource> worlds;        // Of a reward study.
  std::vector<Trainer> trainers;
  Frame curves, detection, frontier;
  Choice choice;
  std::size_t runs = 0;
  std::map<std::string, std::size_t> runs_by_build;

 private:
  void add_run(const Json& record);
  MeasureRange range_of(const Frame& frame, const Rows& rows, const std::string& column) const;

  std::vector<std::streamoff> offsets_;
  std::set<Json> curve_seeds_;
};

// As in "0.71 (0.69 to 0.73)", or for few runs "0.71 (runs: 0.7 to 0.72)".
std::string with_interval(const Estimate& estimate);
// To three digits or so.
std::string short_number(double value);
// Of a share. Some never reads as none, nor most as all.
std::string percent(double share);

}  // namespace tacit
