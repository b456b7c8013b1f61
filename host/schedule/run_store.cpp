#include "host/schedule/run_store.h"

#include <algorithm>

#include "host/results/files.h"
#include "host/results/table.h"

namespace tacit {
namespace {

void write_side_rows(std::ostream& csv, const std::vector<std::string>& columns,
                     const std::string& name, const Json& record) {
  if (!record.contains(name)) return;
  const Json& arrays = record[name];
  Json row = record["run"];
  for (std::size_t i = 0; i < arrays.front().size(); ++i) {
    for (const auto& column : arrays.items()) row[column.key()] = column.value().at(i);
    csv << csv_line(columns, row);
  }
}

}  // namespace

RunStore::RunStore(const Experiment& experiment, const std::filesystem::path& path,
                   const Json& manifest)
    : experiment_(experiment),
      folder_(path, manifest),
      journal_(path / "runs.jsonl"),
      weights_(path) {
  for (const File& file : experiment.inputs()) write_file(path / file.path, file.text);
}

bool RunStore::has(const Json& run) {
  if (!journal_.contains(run)) return false;
  const Json record = journal_.read(run);
  const Json files = record.value("files", Json::array());
  return (!record.contains("weights") || weights_.contains(run_label(run))) &&
         std::all_of(files.begin(), files.end(),
                     [&](const Json& file) { return exists(folder_.path() / to_text(file)); });
}

void RunStore::add(const Json& run, const FinishedRun& finished) {
  Json record = {{"run", run}};
  record.update(finished.record);
  const Json wanted =
      run.value("results.weights", experiment_.study().settings.at("results.weights"));
  if (wanted == true && !finished.weights.empty()) {
    record["weights"] = run_label(run);
    weights_.append(run_label(run), finished.weights);
  }
  if (!finished.files.empty()) record["files"] = Json::array();
  for (const File& file : finished.files) {
    write_file(folder_.path() / file.path, file.text);
    record["files"].push_back(file.path);
  }
  journal_.append(record);
}

void RunStore::settle(SweepOutcome& outcome) {
  const auto each_run = [&](const std::function<void(const Json& record)>& visit) {
    for (std::size_t number = 0; number < experiment_.runs(); ++number) {
      throw_if_interrupted();
      const Json run = experiment_.coordinates(number);
      if (!journal_.contains(run)) continue;
      Json record = journal_.read(run);
      record["run"] = run;  // The grid's axes may be in another order now.
      visit(record);
    }
  };
  std::vector<std::string> columns = experiment_.columns();
  SummaryPlan plan = experiment_.summary_plan();
  for (const GridAxis& axis : experiment_.study().grid) {
    columns.push_back(axis.name);
    plan.groups.push_back(axis.name);
  }

  for (const SideTable& table : experiment_.side_tables()) {
    std::vector<std::string> all;
    const Json first = experiment_.coordinates(0);
    for (const auto& item : first.items()) all.push_back(item.key());
    all.insert(all.end(), table.columns.begin(), table.columns.end());
    replace_file(folder_.path() / (table.name + ".csv"), [&](std::ostream& csv) {
      csv << csv_header(all);
      each_run([&](const Json& record) { write_side_rows(csv, all, table.name, record); });
    });
  }

  Summary summary(plan);
  std::vector<std::string> labels;
  replace_file(folder_.path() / "runs.jsonl", [&](std::ostream& records) {
    replace_file(folder_.path() / "results.csv", [&](std::ostream& csv) {
      csv << csv_header(columns);
      each_run([&](const Json& record) {
        records << dump(record) << '\n';
        if (weights_.contains(run_label(record["run"]))) labels.push_back(run_label(record["run"]));
        bool failed = false;
        for (Json row : record["rows"]) {
          row.update(record["run"]);
          failed = failed || is_failure(row);
          csv << csv_line(columns, row);
          summary.add(row);
        }
        outcome.runs += 1;
        outcome.failed_runs += failed ? 1 : 0;
      });
    });
  });
  weights_.settle(labels);
  outcome.summary = summary.rows();
}

}  // namespace tacit
