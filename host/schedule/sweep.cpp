#include "host/schedule/sweep.h"

#include "host/results/build.h"
#include "host/results/files.h"
#include "host/results/folder.h"
#include "host/results/journal.h"
#include "host/results/table.h"

namespace tacit {
namespace {

Json manifest_of(const Experiment& experiment, const Backend& backend) {
  const Study& study = experiment.study();
  Json settings = Json::object();
  Json axes = Json::object();
  for (const Setting& setting : settings_table(study.settings.kind())) {
    (setting.is_axis() ? axes : settings)[setting.name] = study.settings.at(setting.name);
  }
  for (const GridAxis& axis : study.grid) {
    settings.erase(axis.name);
    axes[axis.name] = axis.values;
  }
  axes.update(experiment.resolved_axes());
  return {{"format_version", kFormatVersion},
          {"build", build_id()},
          {"backend", backend.name()},
          {"device", backend.device()},
          {"study",
           {{"kind", name_of(study.settings.kind())}, {"axes", axes}, {"settings", settings}}}};
}

// Writes results.csv, and the journal again, in the runs' own order and not the order they ended.
void write_results(const Experiment& experiment, Journal& journal, const ResultFolder& folder,
                   SweepOutcome& outcome) {
  std::vector<std::string> columns = experiment.columns();
  SummaryPlan plan = experiment.summary_plan();
  for (const GridAxis& axis : experiment.study().grid) {
    columns.push_back(axis.name);
    plan.groups.push_back(axis.name);
  }
  Summary summary(plan);
  replace_file(folder.journal(), [&](std::ostream& records) {
    replace_file(folder.results(), [&](std::ostream& csv) {
      csv << csv_header(columns);
      for (std::size_t run = 0; run < experiment.runs(); ++run) {
        const Json record = journal.read(experiment.coordinates(run));
        records << dump(record) << '\n';
        bool failed = false;
        for (Json row : record["rows"]) {
          row.update(record["run"]);
          failed = failed || row["status"] != "ok";
          csv << csv_line(columns, row);
          summary.add(row);
        }
        outcome.failed_runs += failed ? 1 : 0;
      }
    });
  });
  outcome.summary = summary.rows();
}

}  // namespace

SweepOutcome run_sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
                       int threads) {
  ResultFolder folder(out, manifest_of(experiment, backend));
  Journal journal(folder.journal());
  std::vector<std::size_t> pending;
  double work = 0;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    if (journal.contains(experiment.coordinates(run))) continue;
    pending.push_back(run);
    work += experiment.work(run);
  }

  SweepOutcome outcome;
  outcome.runs = experiment.runs();
  outcome.resumed_runs = outcome.runs - pending.size();
  Progress progress(name_of(experiment.study().settings.kind()), work, pending.size());
  experiment.execute(pending, {backend, threads, progress},
                     [&](std::size_t run, const Json& found) {
                       Json record = {{"run", experiment.coordinates(run)}};
                       record.update(found);
                       journal.append(record);
                       progress.advance(0, 1);
                     });
  write_results(experiment, journal, folder, outcome);
  outcome.seconds = progress.seconds();
  folder.mark_complete(
      pending.empty()
          ? Json()
          : Json{{"runs", pending.size()}, {"threads", threads}, {"seconds", outcome.seconds}});
  return outcome;
}

}  // namespace tacit
