#include "host/sweep/run_store.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "host/base/csv_writer.h"
#include "host/base/files.h"
#include "host/base/parallel.h"
#include "host/base/text_file.h"
#include "host/sweep/results/builds.h"

namespace tacit {
namespace {

std::string side_rows(const std::vector<std::string>& columns, const std::string& name,
                      const Json& record) {
  if (!record.contains(name)) return {};
  const Json& arrays = record[name];
  Json row = record["run"];
  std::string csv;
  for (std::size_t i = 0; i < arrays.front().size(); ++i) {
    for (const auto& column : arrays.items()) row[column.key()] = column.value().at(i);
    csv += csv_line(columns, row);
  }
  return csv;
}

constexpr const char* kAside = "set-aside";

void copy_run(const std::string& label, Journal& journal, const WeightStore& weights,
              Journal& to_journal, WeightStore& to_weights) {
  if (weights.contains(label)) to_weights.append(label, weights.read(label));
  to_journal.append(journal.read(label));
}

}  // namespace

RunStore::RunStore(const Experiment& experiment, const Destination& destination,
                   const Json& manifest, const Context& context)
    : experiment_(experiment),
      last_step_(destination.last_step),
      context_(context),
      folder_(destination.folder, manifest, destination.mix_builds),
      journal_(folder_.path() / "runs.jsonl"),
      weights_(folder_.path()) {
  if (exists(folder_.path() / kAside)) aside_.emplace(folder_.path() / kAside);
}

bool RunStore::is_aside(const Json& run) const {
  return aside_ && !journal_.contains(run_label(run)) && aside_->journal.contains(run_label(run));
}

bool RunStore::has_record(const Json& run) const {
  return journal_.contains(run_label(run)) || is_aside(run);
}

Json RunStore::record_of(const Json& run) {
  return (is_aside(run) ? aside_->journal : journal_).read(run_label(run));
}

void RunStore::begin(const Json& additions) {
  folder_.begin(additions);
  for (const File& file : experiment_.inputs()) write_file(folder_.path() / file.path, file.text);
}

void RunStore::set_aside_other_runs() {
  std::size_t own = 0;
  for (std::size_t run = 0; run < experiment_.runs(); ++run) {
    context_.stop.throw_if_requested();
    own += journal_.contains(run_label(experiment_.coordinates(run))) ? 1 : 0;
  }
  if (own == journal_.size()) return;
  std::unordered_set<std::string> wanted;
  for (std::size_t run = 0; run < experiment_.runs(); ++run)
    wanted.insert(run_label(experiment_.coordinates(run)));
  const std::filesystem::path place = folder_.path() / kAside;
  create_directories(place);
  Aside& aside = aside_ ? *aside_ : aside_.emplace(place);
  for (const std::string& label : journal_.labels()) {
    context_.stop.throw_if_requested();
    if (!wanted.contains(label) && !aside.journal.contains(label))
      copy_run(label, journal_, weights_, aside.journal, aside.weights);
  }
  notify(context_,
         fmt::format(
             "{} finished runs are not of this study. They are kept in {}, and come back when a "
             "sweep here asks for them.",
             journal_.size() - own, valid_text(place)));
}

bool RunStore::has(const Json& run) {
  const std::string label = run_label(run);
  if (is_aside(run)) copy_run(label, aside_->journal, aside_->weights, journal_, weights_);
  if (!journal_.contains(label)) return false;
  const Json record = journal_.read(label);
  if (record.contains(kWeightsChecksum) && weights_.contains(label))
    weights_.read(label, to_text(record[kWeightsChecksum]));  // It throws if they were altered.
  const Json files = record.value("files", Json::array());
  return (!record.contains("weights") || weights_.contains(label)) &&
         std::all_of(files.begin(), files.end(),
                     [&](const Json& file) { return exists(folder_.path() / to_text(file)); });
}

void RunStore::add(const Json& run, const FinishedRun& finished) {
  Json record = {{"run", run}};
  if (mixes_builds()) record["build"] = last_build_name(folder_.manifest());
  record.update(finished.record);
  const Json wanted =
      run.value("results.weights", experiment_.study().settings.at("results.weights"));
  if (wanted == true && !finished.weights.empty()) {
    record["weights"] = run_label(run);
    // A merged record stays as its shard wrote it.
    if (!finished.record.contains("weights"))
      record[kWeightsChecksum] = checksum_of(finished.weights);
    weights_.append(run_label(run), finished.weights);
  }
  if (!finished.files.empty()) record["files"] = Json::array();
  for (const File& file : finished.files) {
    write_file(folder_.path() / file.path, file.text);
    record["files"].push_back(file.path);
  }
  journal_.append(record);
}

RunStore::StoredRun RunStore::stored(std::size_t number) {
  context_.stop.throw_if_requested();
  const Json coordinates = experiment_.coordinates(number);
  StoredRun run{run_label(coordinates)};
  if (!journal_.contains(run.label)) return {};
  run.line = journal_.line(run.label);
  // The grid's axes may be in another order now.
  if (!run.line.starts_with("{\"run\":" + coordinates.dump())) {
    Json record = parse_record(run.line);
    record["run"] = coordinates;
    run.line = record.dump();
  }
  return run;
}

void RunStore::write_side_table(const SideTable& table) {
  std::vector<std::string> columns;
  const Json first = experiment_.coordinates(0);
  for (const auto& item : first.items()) columns.push_back(item.key());
  columns.insert(columns.end(), table.columns.begin(), table.columns.end());
  replace_file(folder_.path() / (table.name + ".csv"), [&](std::ostream& csv) {
    csv << csv_header(columns);
    map_in_order(
        experiment_.runs(), thread_count(context_),
        [&](std::size_t number) {
          return side_rows(columns, table.name, parse_record(stored(number).line));
        },
        [&](std::size_t /*number*/, const std::string& rows) { csv << rows; });
  });
}

SweepOutcome RunStore::settle() {
  set_aside_other_runs();
  StudyTables tables = experiment_.tables();
  for (const SideTable& table : tables.side_tables) write_side_table(table);
  for (const GridAxis& axis : experiment_.study().grid) {
    tables.columns.push_back(axis.name);
    tables.summary.groups.push_back(axis.name);
  }
  // Upgrading a row may take the side tables that follow it in its record.
  const auto parse = tables.side_tables.empty() ? parse_rows : parse_record;
  const auto with_rows = [&](std::size_t number) {
    StoredRun run = stored(number);
    if (run.line.empty()) return run;
    Json record = parse(run.line);
    run.rows = std::move(record["rows"]);
    for (Json& row : run.rows) {
      row.update(record["run"]);
      run.csv += csv_line(tables.columns, row);
    }
    return run;
  };

  SweepOutcome outcome;
  Summary summary(tables.summary);
  std::vector<std::string> labels;
  replace_file(folder_.path() / "runs.jsonl", [&](std::ostream& records) {
    replace_file(folder_.path() / "results.csv", [&](std::ostream& csv) {
      csv << csv_header(tables.columns);
      map_in_order(experiment_.runs(), thread_count(context_), with_rows,
                   [&](std::size_t /*number*/, const StoredRun& run) {
                     if (run.line.empty()) return;
                     records << run.line << '\n';
                     csv << run.csv;
                     if (weights_.contains(run.label)) labels.push_back(run.label);
                     for (const Json& row : run.rows) summary.add(row);
                     outcome.runs += 1;
                     outcome.failed_runs +=
                         std::any_of(run.rows.begin(), run.rows.end(), is_failure) ? 1 : 0;
                   });
    });
  });
  weights_.settle(labels, context_);
  outcome.summary = summary.rows();
  return outcome;
}

double RunStore::finish(Json timing) {
  folder_.mark_complete();
  if (last_step_) last_step_();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - opened_).count();
  if (!timing.is_null()) {
    timing["seconds"] = seconds;
    folder_.add_timing(timing);
  }
  return seconds;
}

}  // namespace tacit
