#include "host/report/results.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/parallel.h"
#include "host/studies/studies.h"
#include "host/sweep/results/builds.h"
#include "host/sweep/results/folder.h"
#include "host/sweep/results/journal.h"
#include "host/worlds/world_list.h"

namespace tacit {
namespace {

// A long table is thinned to the means of neighbouring rows.
void add_side_table(Frame& frame, const Json& record, const char* name) {
  constexpr std::size_t kMostPoints = 50;
  if (!record.contains(name)) return;
  const Json& arrays = record[name];
  const std::size_t length = arrays.front().size();
  const std::size_t stride = divide_up(length, kMostPoints);
  for (std::size_t first = 0; first < length; first += stride) {
    Json row = record["run"];
    const std::size_t end = std::min(first + stride, length);
    for (const auto& column : arrays.items()) {
      double sum = 0;
      for (std::size_t i = first; i < end; ++i) sum += to_double(column.value().at(i));
      row[column.key()] = json_number(sum / static_cast<double>(end - first));
    }
    frame.add(row);
  }
}

std::vector<double> defined_values(const Frame& frame, const Rows& rows,
                                   const std::string& column) {
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (const double value = frame.number(row, column); !std::isnan(value)) values.push_back(value);
  }
  return values;
}

// What a column can hold, and so what an interval need not go beyond.
std::pair<double, double> range_of(const std::string& column) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), column) != names.end();
  };
  if (column == "correlation") return {-1, 1};
  if (column == "normalized_return") return {-HUGE_VAL, 1};
  if (is_among({"auc", "miss_rate", "detected_share", "optimal_actions"})) return {0, 1};
  const bool is_size = is_among({"kl_exact", "kl_histogram", "speed", "crashes", "q_loss", "l1",
                                 "l2", "linf", "sign_changes", "starc"});
  return {is_size ? 0 : -HUGE_VAL, HUGE_VAL};
}

}  // namespace

Results::Results(const std::filesystem::path& folder, Average average, const Context& context)
    : folder(folder),
      average(average),
      context(context),
      manifest(read_manifest(folder)),
      experiment(restore_experiment(folder, context.stop)) {
  const Json first = experiment->coordinates(0);
  for (const auto& item : first.items()) {
    if (item.key() != "seed") task_columns.push_back(item.key());
  }
  if (kind() == StudyKind::kReward) worlds = restore_worlds(manifest["study"]["axes"], folder);
  trainers = restore_trainers(manifest["study"]["axes"]);
  // A run that was trained again has two records until its sweep ends.
  std::set<std::string> seen;
  std::streamoff offset = 0;
  const auto on_record = [&](const Json& record, std::size_t bytes) {
    context.stop.throw_if_requested();
    if (manifest["complete"] == true || seen.insert(run_label(record["run"])).second) {
      add_run(record);
      offsets_.push_back(offset);
    }
    offset += static_cast<std::streamoff>(bytes);
  };
  try {
    const std::filesystem::path journal = folder / "runs.jsonl";
    each_record(journal,
                manifest["complete"] == true ? refusing_repeats(journal, on_record) : on_record,
                thread_count(context),
                experiment->tables().side_tables.empty() ? parse_rows : parse_record);
    each_record(folder / "frontier.jsonl", [&](const Json& record, std::size_t /*bytes*/) {
      Json row = record["rows"].at(0);
      row.update(record["run"]);
      frontier.add(row);
    });
  } catch (const Json::exception& error) {
    throw InputError(folder / "runs.jsonl",
                     fmt::format("record {} is damaged: {}", runs + 1, error.what()));
  }
}

void Results::add_run(const Json& record) {
  Json shared = record["run"];
  shared["run"] = runs;
  for (const Json& row : record["rows"]) rows.add(row, shared);
  ++runs;
  ++runs_by_build[build_of_record(record, manifest)];
  const Json& seed = record["run"].at("seed");
  if (curve_seeds_.size() < kCurveSeeds) curve_seeds_.insert(seed);
  if (!curve_seeds_.contains(seed) || is_failure(record["rows"].at(0))) return;
  add_side_table(curves, record, "curves");
  add_side_table(detection, record, "detection");
}

Json Results::record_of(std::size_t run) const {
  std::ifstream file(folder / "runs.jsonl", std::ios::binary);
  std::string line;
  std::getline(file.seekg(offsets_.at(run)), line);
  Json record = parse_record(line);
  if (!record.is_object())
    throw InputError(folder / "runs.jsonl", fmt::format("record {} is damaged", run + 1));
  return record;
}

Estimate Results::estimate(const Frame& frame, const Rows& rows, const std::string& column) const {
  // Runs that differ only in a setting share their draws, and those of one seed share agent A.
  static const std::vector<std::string> independent = {"map", "env", "method", "epsilon"};
  Strata strata;
  for (const auto& [task, members] : frame.group(rows, independent)) {
    std::vector<Replicate> replicates;
    for (const auto& [seed, own] : frame.group(members, {"seed"})) {
      Replicate values = defined_values(frame, own, column);
      if (!values.empty()) replicates.push_back(std::move(values));
    }
    if (!replicates.empty()) strata.push_back(std::move(replicates));
  }
  Estimate estimate = estimate_of(strata, average);
  const auto [least, most] = range_of(column);
  if (estimate.low < least) estimate.low = std::min(least, estimate.value);
  if (estimate.high > most) estimate.high = std::max(most, estimate.value);
  return estimate;
}

double Results::average_of(const Rows& some, const std::string& column) const {
  return tacit::average_of(defined_values(rows, some, column), average);
}

std::string Results::tally(const Rows& some) const {
  std::set<double> all;
  std::set<double> failed;
  std::size_t attacks = 0;
  std::size_t failed_attacks = 0;
  std::size_t degenerate = 0;
  for (const std::uint32_t row : some) {
    const std::string status = rows.text(row, "status");
    const bool attacked = status == "attack-failed" || !rows.cell(row, "degenerate").is_empty();
    all.insert(rows.number(row, "run"));
    if (!attacked && status != "ok" && status != kNotApplicable)
      failed.insert(rows.number(row, "run"));
    attacks += attacked ? 1 : 0;
    failed_attacks += status == "attack-failed" ? 1 : 0;
    degenerate += rows.number(row, "degenerate") == 1 ? 1 : 0;
  }
  const std::string text = fmt::format("{} runs, {} failed", all.size(), failed.size());
  if (attacks == 0) return text + ".";
  return fmt::format("{}; {} attacks, {} failed, {} degenerate.", text, attacks, failed_attacks,
                     degenerate);
}

std::string Results::in_words(const Rows& some, const std::string& column) const {
  return with_interval(estimate(some, column));
}

const Trainer* Results::trainer_named(const std::string& name) const {
  const auto found = std::find_if(trainers.begin(), trainers.end(),
                                  [&](const Trainer& own) { return own.name == name; });
  return found == trainers.end() ? nullptr : &*found;
}

std::vector<std::string> Results::grid_axes() const {
  std::vector<std::string> names;
  for (const GridAxis& axis : experiment->study().grid) names.push_back(axis.name);
  return names;
}

std::vector<std::string> Results::pooled_axes() const {
  std::vector<std::string> names = grid_axes();
  std::erase(names, "actor_critic.users");
  return names;
}

std::string short_number(double value) {
  if (std::isnan(value)) return "undefined";
  const double size = std::abs(value);
  if (size >= 100 && size < 1e6) return fmt::format("{:.0f}", value);
  if (size >= 0.0005 && size < 1) return fmt::format("{:.3f}", value);
  return fmt::format("{:.3g}", value + 0.0);
}

std::string with_interval(const Estimate& estimate) {
  std::string value = short_number(estimate.value);
  if (std::isnan(estimate.low) || short_number(estimate.low) == short_number(estimate.high))
    return value;
  return fmt::format("{} ({} to {})", value, short_number(estimate.low),
                     short_number(estimate.high));
}

}  // namespace tacit
