#include "host/studies/identity/frontier.h"

#include <set>

#include "core/key.h"
#include "host/base/csv_writer.h"
#include "host/base/files.h"
#include "host/studies/identity/agents.h"
#include "host/studies/identity/measures.h"
#include "host/sweep/results/journal.h"

namespace tacit {
namespace {

struct FrontierPoint {
  Json coordinates;
  std::shared_ptr<const Settings> settings;
};

// Grid points that differ only in how the nets learn share one frontier.
bool moves_frontier(const std::string& setting) {
  return setting.starts_with("car.") || setting.starts_with("rewards.") ||
         setting.starts_with("planner.") || setting.ends_with(".games");
}

std::vector<FrontierPoint> frontier_points(const Experiment& experiment) {
  const Study& study = experiment.study();
  std::vector<FrontierPoint> points;
  std::set<std::string> seen;
  for (std::size_t grid_point = 0; grid_point < study.grid_points(); ++grid_point) {
    const auto settings = experiment.settings_at(grid_point);
    if (!settings->all().value("frontier", false)) continue;  // Only the car has this setting.
    const auto add = [&](const Json& agent, const Json& lambda) {
      Json coordinates = {{"agent", agent}, {"lambda", lambda}};
      for (const GridAxis& axis : study.grid) {
        if (moves_frontier(axis.name)) coordinates[axis.name] = settings->at(axis.name);
      }
      if (seen.insert(run_label(coordinates)).second) points.push_back({coordinates, settings});
    };
    add("a", nullptr);
    for (const Json& agent : study.settings.at("agents")) {
      if (agent == "a") continue;
      for (const Json& lambda : settings->at("planner.lambdas")) add(agent, lambda);
    }
  }
  return points;
}

std::vector<Json> solve_points(std::span<const FrontierPoint> points, OptimalReferences& references,
                               Backend& backend, const OnProgress& check) {
  std::vector<std::shared_ptr<const CarPlanner::Result>> optima;
  std::vector<CarPlanner::Noise> noises(points.size());
  std::vector<CarPlanner::Task> tasks;
  for (const FrontierPoint& point : points) {
    optima.push_back(references.get(*point.settings, 1, backend, check));
    if (point.coordinates["agent"] == "a") continue;
    CarPlanner::Settings plan = planning(*point.settings, to_text(point.coordinates["agent"]),
                                         to_double(point.coordinates["lambda"]));
    CarPlanner::Noise& noise = noises[tasks.size()] = velocity_noise(plan);
    tasks.push_back({plan, &noise, optima.back()->policy});
  }
  const std::vector<CarPlanner::Result> solved = backend.run<CarPlanner>(tasks, check);

  std::vector<Contestant> contestants;
  std::vector<const CarPlanner::Result*> own;
  auto next = solved.begin();
  for (std::size_t i = 0; i < points.size(); ++i) {
    own.push_back(points[i].coordinates["agent"] == "a" ? optima[i].get() : &*next++);
    // All points play the same games, which keeps the curve smooth.
    contestants.push_back({{evaluation(*points[i].settings, KeyHasher().add_text("frontier").key()),
                            {{}, own[i]->policy},
                            {{}, optima[i]->policy}},
                           watched_games(*points[i].settings)});
  }
  std::vector<Json> rows;
  for (const Measured& measured : measure_agents(contestants, backend, check)) {
    const std::size_t i = rows.size();
    rows.push_back(own[i]->converged && optima[i]->converged ? measured_cells(measured)
                                                             : Json{{"status", "unconverged"}});
    rows.back()["sweeps"] = own[i]->sweeps;
  }
  return rows;
}

}  // namespace

std::vector<std::string> frontier_files(const Experiment& experiment) {
  if (frontier_points(experiment).empty()) return {};
  return {"frontier.jsonl", "frontier.csv"};
}

void solve_frontier(const Experiment& experiment, OptimalReferences& references,
                    const std::filesystem::path& folder, Backend& backend, const Context& context) {
  const std::vector<FrontierPoint> points = frontier_points(experiment);
  if (points.empty()) return;
  Journal journal(folder / "frontier.jsonl");
  std::vector<FrontierPoint> pending;
  for (const FrontierPoint& point : points) {
    if (!journal.contains(run_label(point.coordinates))) pending.push_back(point);
  }
  Progress progress(context, "frontier", static_cast<double>(pending.size()), pending.size());
  const auto solve = [&](RunWave& wave) {
    std::vector<FrontierPoint> own;
    for (const std::size_t point : wave.runs) own.push_back(pending[point]);
    auto point = own.begin();
    for (const Json& row : solve_points(own, references, backend, wave.on_progress)) {
      journal.append({{"run", point++->coordinates}, {"rows", Json::array({row})}});
      progress.advance(1, 1);
    }
  };
  run_stages({{first_runs(pending.size()), solve}}, {backend, context, progress});

  std::vector<std::string> columns = {"agent",   "lambda",        "status",          "speed",
                                      "crashes", "kl_exact",      "detection_steps", "false_alarms",
                                      "sweeps",  "detected_share"};
  for (const GridAxis& axis : experiment.study().grid) {
    if (moves_frontier(axis.name)) columns.push_back(axis.name);
  }
  std::string records;
  std::string csv = csv_header(columns);
  for (const FrontierPoint& point : points) {
    Json record = journal.read(run_label(point.coordinates));
    record["run"] = point.coordinates;
    records += record.dump() + '\n';
    record["rows"][0].update(point.coordinates);
    csv += csv_line(columns, record["rows"][0]);
  }
  write_file(folder / "frontier.jsonl", records);
  write_file(folder / "frontier.csv", csv);
}

}  // namespace tacit
