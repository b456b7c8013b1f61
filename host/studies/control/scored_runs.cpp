#include "host/studies/control/scored_runs.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/text_file.h"
#include "host/sweep/results/trainer_records.h"

namespace tacit {
namespace {

// What loads the world again, with these parameters, in any process.
Json recipe_of(const ControlWorld& world, const std::string& source, const Study& study,
               const Settings& settings) {
  Json own = Json::object();
  for (const auto& [key, value] : settings.all().items()) {
    const bool is_value = key.starts_with("env.");
    if (!(is_value || key.starts_with("hold_out.")) || !world.has_parameter(parameter_in(key)))
      continue;
    own[key] = value;
    if (is_value && std::ranges::count(world.table_names(), parameter_in(key)) > 0)
      own[key] = absolute(file_of({key, value, settings.place({key})}, study.base)).string();
  }
  const std::filesystem::path base = study.base_of(SimulatorExperiment::key_of_worlds(study));
  return {{"env", world.code() == nullptr
                      ? source
                      : absolute(find_path(source, base).value_or(source)).string()},
          {"settings", own},
          {"encoding", study.encoding},
          {"described", world.describe()}};
}

}  // namespace

Json ScoredExperiment::job_of(std::size_t run) const {
  const MethodArm& arm = method_of(run);
  const auto settings = settings_at(arm.point);
  Json job = {{"seed", seed_of(run)},
              {"epsilon", json_number(arm.epsilon)},
              {"delta", settings->at("delta")},
              {"arguments", study().arguments_at(arm.point, arm.trainer->name)},
              {"episodes", settings->at("evaluation.episodes")},
              {"world", nullptr}};
  if (const ControlWorld* world = world_of(run)) {
    const Json& sources = study().settings.at(key_of_worlds(study()));
    const Json& source = sources.is_array() ? sources[world - worlds().data()] : sources;
    job["world"] = recipe_of(*world, to_text(source), study(), *settings);
  }
  return job;
}

FinishedRun ScoredExperiment::scored_run(std::size_t run, const Json& score) const {
  const MethodArm& arm = method_of(run);
  Json row = {{"privacy_unit", std::isinf(arm.epsilon) ? "none" : arm.trainer->privacy_unit},
              {"status", score.at("status")},
              {"return", json_number(to_double(score.value("return", Json())))}};
  return {{{"rows", Json::array({row})}, {kTrainedChecksum, score.at("checksum")}}};
}

void ScoredExperiment::train_own(std::span<const std::size_t> runs, const std::string& task,
                                 const Context& context,
                                 const std::function<void(std::size_t, const Json&)>& take) const {
  // A trainer's pace says nothing of a method's, so it has a progress of its own.
  Progress progress(context, task, static_cast<double>(runs.size()), runs.size());
  for (std::size_t first = 0; first < runs.size(); first += jobs_at_once()) {
    const auto some = runs.subspan(first, std::min(jobs_at_once(), runs.size() - first));
    ScoredJobs jobs;
    for (const std::size_t run : some) jobs.jobs.push_back(job_of(run));
    add_data(jobs, some);
    auto next = some.begin();
    method_of(*next).trainer->train_and_score(jobs, [&](const TrainerScore& score) {
      take(*next++, score.fields);
      progress.advance(1, 1);
    });
  }
}

void ScoredExperiment::execute(const RunNumbers& numbers, const Workers& workers,
                               const Finish& finish) {
  if (numbers.empty()) return;
  load(workers.backend, workers.context);
  std::map<const Trainer*, RunNumbers> by_trainer;
  for (const std::size_t run : numbers) by_trainer[method_of(run).trainer].push_back(run);
  for (const Trainer& trainer : trainers_) {
    std::set<Json> told;
    const auto take = [&](std::size_t run, const Json& score) {
      FinishedRun finished = scored_run(run, score);
      add_cells(finished.record["rows"][0], run, score, workers);
      for (const Json& point : score.value("curve", Json::array())) {
        Json& curve = finished.record["curves"];
        const std::size_t place = curve["point"].size();
        curve["point"].push_back(place);
        curve["steps"].push_back(point.at(0));
        curve["return"].push_back(rounded(to_double(point.at(1))));
      }
      finish(run, finished);
      if (!score.contains("cause") || !told.insert(score["status"]).second) return;
      notify(
          workers.context,
          fmt::format("Warning: {}. Such runs of {} get the status {}, and no score.",
                      valid_text(to_text(score["cause"])), trainer.name, to_text(score["status"])));
    };
    train_own(by_trainer[&trainer], trainer.name, workers.context, take);
  }
  execute_built_in(by_trainer[nullptr], workers, finish);
}

std::vector<Json> ScoredExperiment::retrain(std::span<const std::size_t> numbers, Backend& backend,
                                            const Context& context) {
  std::vector<Json> records;
  if (numbers.empty()) return records;
  load(backend, context);
  train_own(numbers, "checking " + method_of(numbers.front()).trainer->name, context,
            [&](std::size_t run, const Json& score) {
              records.push_back(scored_run(run, score).record);
            });
  return records;
}

}  // namespace tacit
