#include "host/report/results.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/parallel.h"
#include "host/studies/reward/axes.h"
#include "host/studies/studies.h"
#include "host/sweep/results/builds.h"
#include "host/sweep/results/folder.h"
#include "host/sweep/results/journal.h"
#include "host/worlds/world_list.h"

namespace tacit {
namespace {

// A long table is thinned to the means of neighbouring rows.
void add_side_table(Frame& frame, const Json& record, std::size_t run, const char* name) {
  constexpr std::size_t kMostPoints = 50;
  if (!record.contains(name)) return;
  const Json& arrays = record[name];
  const std::size_t length = arrays.front().size();
  const std::size_t stride = divide_up(length, kMostPoints);
  for (std::size_t first = 0; first < length; first += stride) {
    Json row = record["run"];
    row["run"] = run;
    const std::size_t end = std::min(first + stride, length);
    for (const auto& column : arrays.items()) {
      double sum = 0;
      for (std::size_t i = first; i < end; ++i) sum += to_double(column.value().at(i));
      row[column.key()] = json_number(sum / static_cast<double>(end - first));
    }
    frame.add(row);
  }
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
  add_side_table(curves, record, runs - 1, "curves");
  add_side_table(detection, record, runs - 1, "detection");
}

void Results::show(Choice chosen) {
  choice = std::move(chosen);
  rows.show_only(choice.headline);
  const std::vector<double> numbers = rows.numbers(choice.headline, "run");
  const std::set<double> shown(numbers.begin(), numbers.end());
  for (Frame* side : {&curves, &detection})
    side->show_only(side->where(
        side->every(), [&](auto row) { return shown.contains(side->number(row, "run")); }));
  for (const std::string& axis : choice.fixed) {
    for (const auto& [value, own] : rows.group(choice.headline, {axis})) {
      if (!value[0].is_empty())
        frontier.show_only(frontier.like(frontier.all(), axis, rows.text(value[0])));
    }
  }
}

std::string Results::record_name(std::uint32_t row) const {
  return fmt::format("record {}", rows.number(row, "run") + 1);
}

Json Results::record_of(std::uint32_t row) const {
  std::ifstream file(folder / "runs.jsonl", std::ios::binary);
  std::string line;
  std::getline(file.seekg(offsets_.at(static_cast<std::size_t>(rows.number(row, "run")))), line);
  Json record = parse_record(line);
  if (!record.is_object())
    throw InputError(folder / "runs.jsonl", record_name(row) + " is damaged");
  return record;
}

Settings Results::settings_of(std::uint32_t row) const {
  Settings settings = experiment->study().settings_at(0);
  const Json run = record_of(row)["run"];
  for (const std::string& axis : grid_axes()) {
    const Json value = run.value(axis, Json());
    if (!value.is_null() && !experiment->study().is_trainers_key(axis))
      settings.set(axis, value, folder / "runs.jsonl");
  }
  return settings_in_world(std::move(settings), rows.text(row, "map"));
}

MeasureRange Results::range_of(const Frame& frame, const Rows& some,
                               const std::string& column) const {
  if (column != "return" || some.empty()) return range_of_column(column);
  if (kind() == StudyKind::kReward)
    return {.most = std::fmin(tacit::average_of(frame.numbers(some, "optimal_return"), average),
                              HUGE_VAL)};
  const auto is_negative = [](const Assignment& given) {
    return given.value.is_number() && given.value < 0;
  };
  if (std::ranges::any_of(experiment->study().parameter_values(), is_negative)) return {};
  static const Json::json_pointer only_world("/study/axes/env/0/name");
  const std::string world =
      manifest.contains(only_world) ? to_text(manifest[only_world]) : frame.text(some[0], "env");
  return is_built_in(world) && !frame.varies(some, "env") ? range_of_return(world) : MeasureRange();
}

bool Results::is_built_in(const std::string& world) const {
  const Json& axes = manifest["study"]["axes"];
  const auto worlds = axes.find(axes.contains("env") ? "env" : "envs");
  return worlds != axes.end() && std::ranges::any_of(*worlds, [&](const Json& one) {
           return one.at("name") == world && !one.contains("hash");
         });
}

Estimate Results::estimate(const Frame& frame, const Rows& rows, const std::string& column) const {
  // Runs that differ only in a setting share their draws, and those of one seed share agent A.
  static const std::vector<std::string> independent = {"map", "env", "method", "epsilon"};
  Strata strata;
  std::vector<Replicate> replicates;
  std::map<Frame::Key, std::vector<double>> by_seed;
  for (const auto& [task, members] : frame.group(rows, independent)) {
    std::vector<Replicate> stratum;
    for (const auto& [seed, own] : frame.group(members, {"seed"})) {
      const Replicate values = frame.numbers(own, column);
      if (values.empty()) continue;
      stratum.push_back(values);
      if (replicates.size() < kRunsForInterval) replicates.push_back(values);
      if (by_seed.size() < kRunsForInterval)
        std::ranges::copy(values, std::back_inserter(by_seed[seed]));
    }
    if (!stratum.empty()) strata.push_back(std::move(stratum));
  }
  const MeasureRange range = range_of(frame, rows, column);
  Estimate estimate =
      (range.has_long_tail ? long_tailed_estimate_of : estimate_of)(strata, average);
  if (estimate.low < range.least) estimate.low = std::min(range.least, estimate.value);
  if (estimate.high > range.most) estimate.high = std::max(range.most, estimate.value);

  estimate.is_of_few_runs = replicates.size() < kRunsForInterval;
  if (!estimate.is_of_few_runs) {
    replicates.clear();
    for (auto& [seed, values] : by_seed) replicates.push_back(std::move(values));
  }
  if (replicates.size() > 1 && replicates.size() < kRunsForInterval) {
    for (const Replicate& values : replicates)
      estimate.seeds.push_back(tacit::average_of(values, average));
  }
  return estimate;
}

double Results::average_of(const Rows& some, const std::string& column) const {
  return tacit::average_of(rows.numbers(some, column), average);
}

std::size_t Results::failed_runs(const Rows& some) const {
  std::set<double> failed;
  for (const std::uint32_t row : some) {
    const std::string status = rows.text(row, "status");
    if (status != "ok" && status != kNotApplicable && status != "attack-failed")
      failed.insert(rows.number(row, "run"));
  }
  return failed.size();
}

std::string Results::tally(const Rows& some) const {
  std::set<double> all;
  std::size_t attacks = 0;
  std::size_t failed_attacks = 0;
  std::size_t degenerate = 0;
  for (const std::uint32_t row : some) {
    const bool has_failed = rows.text(row, "status") == "attack-failed";
    all.insert(rows.number(row, "run"));
    attacks += has_failed || !rows.cell(row, "degenerate").is_empty() ? 1 : 0;
    failed_attacks += has_failed ? 1 : 0;
    degenerate += rows.number(row, "degenerate") == 1 ? 1 : 0;
  }
  const std::string text = fmt::format("{} runs, {} failed", all.size(), failed_runs(some));
  if (attacks == 0) return text + ".";
  return fmt::format("{}; {} attacks, {} failed, {} found no reward.", text, attacks,
                     failed_attacks, degenerate);
}

std::string Results::in_words(const Rows& some, const std::string& column) const {
  return with_interval(estimate(some, column));
}

const Trainer* Results::trainer_named(const std::string& name) const {
  const auto found = std::find_if(trainers.begin(), trainers.end(),
                                  [&](const Trainer& own) { return own.name == name; });
  return found == trainers.end() ? nullptr : &*found;
}

bool Results::has_epsilon(const std::string& method) const {
  const Trainer* own = trainer_named(method);
  return own != nullptr ? own->takes_epsilon
                        : find_named(methods_of(kind()), method, "method", folder).has_epsilon();
}

std::string Results::description_of(const std::string& method) const {
  const Trainer* own = trainer_named(method);
  if (own == nullptr)
    return std::string(find_named(methods_of(kind()), method, "method", folder).description);
  return (own->description.empty() ? "" : own->description + " ") +
         (own->takes_epsilon ? "(your own; its ε is a claim)" : "(your own)");
}

std::vector<std::string> Results::grid_axes() const {
  std::vector<std::string> names;
  for (const GridAxis& axis : experiment->study().grid) names.push_back(axis.name);
  return names;
}

std::vector<std::string> Results::drawn_axes() const {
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

std::string percent(double share) {
  if (std::isnan(share)) return "undefined";
  if (share > 0 && share < 0.01) return "under 1%";
  return share > 0.99 && share < 1 - 1e-9 ? "over 99%" : fmt::format("{:.0f}%", 100 * share);
}

std::string with_interval(const Estimate& estimate) {
  std::string value = short_number(estimate.value);
  double low = estimate.low;
  double high = estimate.high;
  const bool shows_runs = estimate.is_of_few_runs && !estimate.seeds.empty();
  if (shows_runs) {
    low = std::ranges::min(estimate.seeds);
    high = std::ranges::max(estimate.seeds);
  }
  if (short_number(low) == short_number(high)) return value;
  return fmt::format("{} ({}{} to {})", value, shows_runs ? "runs: " : "", short_number(low),
                     short_number(high));
}

}  // namespace tacit
