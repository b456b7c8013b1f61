#include "host/sweep/same_trainers.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/key.h"
#include "host/base/checksum.h"
#include "host/base/error.h"
#include "host/sweep/results/trainer_records.h"

namespace tacit {
namespace {

constexpr const char* kVersionAdvice =
    "A trainer that cannot repeat itself from its seed must declare a version, as in "
    "tacit.Trainer(function, version=\"1\")";

// Null for a name that is not among them.
Json trainer_named(const Json& trainers, const Json& name) {
  const auto found = std::find_if(trainers.begin(), trainers.end(),
                                  [&](const Json& trainer) { return trainer.at("name") == name; });
  return found == trainers.end() ? Json() : *found;
}

// A change may show in one world alone, or at one ε, or at one value of a setting and then only
// where there is noise.
std::vector<std::string> cases_covered_by(const Json& run) {
  const std::string epsilon = run.at("epsilon").dump();
  std::vector<std::string> cases;
  for (const auto& cell : run.items()) {
    if (cell.key() == "seed") continue;
    const bool is_world = cell.key() == "map" || cell.key() == "env";
    cases.push_back((is_world ? "" : epsilon) + cell.key() + cell.value().dump());
  }
  return cases;
}

// Few runs of a trainer that cover every case, in rising order. `describe` adds to a run's
// coordinates, or returns null to leave the run out.
std::vector<std::size_t> sample_of_runs(const Experiment& experiment, const Json& name,
                                        const std::function<Json(Json)>& describe,
                                        const StopToken& stop) {
  // Two trainers often agree on one policy.
  constexpr std::size_t kLeastRuns = 8;
  // In an order that mixes the seeds and the axes, and that is the same in every shard.
  std::vector<std::pair<std::uint32_t, std::size_t>> shuffled;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    stop.throw_if_requested();
    const Json cells = experiment.coordinates(run);
    if (cells.at("method") == name && !describe(cells).is_null())
      shuffled.emplace_back(KeyHasher().add_text(run_label(cells)).key().low, run);
  }
  std::sort(shuffled.begin(), shuffled.end());
  std::vector<std::size_t> sample, spare;
  std::set<std::string> covered;
  for (const auto& [order, run] : shuffled) {
    stop.throw_if_requested();
    const std::size_t before = covered.size();
    for (std::string& one : cases_covered_by(describe(experiment.coordinates(run))))
      covered.insert(std::move(one));
    (covered.size() > before ? sample : spare).push_back(run);
  }
  for (std::size_t i = 0; i < spare.size() && sample.size() < kLeastRuns; ++i)
    sample.push_back(spare[i]);
  std::sort(sample.begin(), sample.end());
  return sample;
}

// Whether further trainings of a run show that its trainer does not repeat itself.
bool varies(Experiment& experiment, std::size_t run, const Json& record, Backend& backend,
            const Context& context) {
  constexpr int kTries = 8;
  for (int tried = 0; tried < kTries; ++tried) {
    if (!trained_alike(record, experiment.retrain({&run, 1}, backend, context).at(0))) return true;
  }
  return false;
}

InputError other_trainer(const RunStore& store, const Json& run, const std::string& advice) {
  return {store.folder().path(),
          fmt::format("this folder holds other results: its trainer {} is different here, and gave "
                      "another result for the run {}. Give what it has, or choose another --out{}",
                      to_text(run.at("method")), run_label(run), advice)};
}

}  // namespace

void require_same_trainers(Experiment& experiment, RunStore& store, Backend& backend,
                           const Context& context) {
  if (store.folder().earlier_manifest().is_null()) return;
  const Json earlier = trainers_of(store.folder().earlier_manifest());
  const auto if_stored = [&](Json run) {
    if (store.is_aside(run)) {
      run["is set aside"] = true;  // Such runs may be older than all the others.
    } else if (!store.has_record(run)) {
      run = nullptr;
    }
    return run;
  };
  for (const Json& trainer : trainers_of(store.folder().manifest())) {
    const Json stored = trainer_named(earlier, trainer.at("name"));
    if (!stored.is_null() && share_a_version(stored, trainer)) continue;
    const auto sample = sample_of_runs(experiment, trainer["name"], if_stored, context.stop);
    const std::vector<Json> again = experiment.retrain(sample, backend, context);
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const Json run = experiment.coordinates(sample[i]);
      if (trained_alike(store.record_of(run), again[i])) continue;
      if (declared_version(trainer).empty())
        throw other_trainer(store, run, std::string(". ") + kVersionAdvice);
      // A first version may also have been given to mark a change.
      if (varies(experiment, sample[i], again[i], backend, context)) break;
      throw other_trainer(store, run, "");
    }
  }
}

Json sample_trainers(Experiment& experiment, const Json& manifest, Backend& backend,
                     const Context& context) {
  Json checksums = Json::object();
  for (const Json& trainer : trainers_of(manifest)) {
    if (!declared_version(trainer).empty()) continue;
    const auto sample =
        sample_of_runs(experiment, trainer.at("name"), std::identity(), context.stop);
    std::string all;
    for (const Json& record : experiment.retrain(sample, backend, context))
      all += to_text(record.at(kTrainedChecksum));
    checksums[to_text(trainer["name"])] = Checksum().add(std::as_bytes(std::span(all))).text();
  }
  return checksums;
}

std::string shards_trainer_difference(const Json& first, const Json& other) {
  const auto sample_of = [](const Json& manifest, const std::string& name) {
    return manifest.at("shard").value(kTrainerSamples, Json::object()).value(name, "");
  };
  const Json others = trainers_of(other);
  for (const Json& trainer : trainers_of(first)) {
    const std::string name = to_text(trainer.at("name"));
    if (trainer != trainer_named(others, trainer["name"])) {
      return fmt::format(
          "its trainer {} has another version or description here. If it is the same trainer, run "
          "each shard's command again, which keeps its runs",
          name);
    }
    if (sample_of(first, name) == sample_of(other, name)) continue;
    return fmt::format(
        "its trainer {} is different here, and gave other results for the runs that every shard "
        "makes. {}; then run each shard's command again, which keeps its runs",
        name, kVersionAdvice);
  }
  return {};
}

void require_same_trainers(const std::filesystem::path& shard, RunStore& store) {
  const Json trainers = trainers_of(store.folder().manifest());
  if (trainers.empty() || store.folder().earlier_manifest().is_null()) return;
  each_record(shard / "runs.jsonl", [&](const Json& record, std::size_t /*bytes*/) {
    const Json& run = record["run"];
    if (trainer_named(trainers, run.value("method", Json())).is_null()) return;
    if (store.has_record(run) && !trained_alike(store.record_of(run), record))
      throw other_trainer(store, run, "");
  });
}

}  // namespace tacit
