#include "host/sweep/merge.h"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/sweep/results/builds.h"
#include "host/sweep/results/trainer_records.h"
#include "host/sweep/same_trainers.h"

namespace tacit {
namespace {

File read_stored(const std::filesystem::path& folder, const std::string& name) {
  const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
  if (relative.is_absolute() || name.empty() || *relative.begin() == "..") {
    throw InputError(folder / "runs.jsonl", "a record names a file outside its folder: " + name);
  }
  if (!exists(folder / relative))
    throw InputError(folder / relative, "this file is missing; run its shard again");
  return {name, read_bytes(folder / relative)};
}

void copy_runs(const std::filesystem::path& shard, const Json& manifest, RunStore& store,
               const StopToken& stop) {
  const WeightStore weights(shard);
  const auto copy = [&](const Json& record, std::size_t /*bytes*/) {
    stop.throw_if_requested();
    if (store.has(record["run"])) return;
    FinishedRun finished{record};
    if (store.mixes_builds()) finished.record["build"] = build_of_record(record, manifest);
    if (record.contains("weights")) {
      const std::string label = run_label(record["run"]);
      if (!weights.contains(label)) {
        throw InputError(shard, "the weights of " + label + " are missing; run this shard again");
      }
      finished.weights = weights.read(label, record.value(kWeightsChecksum, ""));
    }
    for (const Json& name : record.value("files", Json::array())) {
      finished.files.push_back(read_stored(shard, to_text(name)));
    }
    store.add(record["run"], finished);
  };
  each_record(shard / "runs.jsonl", refusing_repeats(shard / "runs.jsonl", copy));
}

std::string listed(const std::vector<std::size_t>& indices, std::size_t count) {
  constexpr std::size_t kShown = 40;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(indices.size(), kShown); ++i) {
    names.push_back(fmt::format("{}/{}", indices[i], count));
  }
  if (indices.size() > kShown) names.push_back(fmt::format("{} more", indices.size() - kShown));
  return fmt::format("{}", fmt::join(names, ", "));
}

// In words, the build aside. Empty if the two are of one sweep.
std::string shard_difference(Json first, Json other) {
  std::string of_trainers = shards_trainer_difference(first, other);
  first.erase("shard");
  other.erase("shard");
  std::string found = manifest_difference(first, other);
  if (!found.empty()) return found;
  // Shards whose lists differ also sample other runs, through no fault of a trainer.
  const bool has_same_trainers = trainers_of(first) == trainers_of(other);
  // The settings of `first` are all in `other`, and their order does not matter.
  const bool is_same_study = first["study"]["axes"] == other["study"]["axes"] &&
                             first["study"]["settings"].size() == other["study"]["settings"].size();
  if (is_same_study || (!has_same_trainers && !of_trainers.empty())) return of_trainers;
  return "a list has more values here, or another order";
}

Json merged_manifest(const std::vector<std::filesystem::path>& shards, bool mix_builds) {
  Json whole;
  std::size_t count = 0;
  std::map<std::size_t, std::filesystem::path> given;
  std::vector<std::string> faults;
  for (const std::filesystem::path& shard : shards) {
    Json manifest = read_manifest(shard);
    if (!manifest.contains("shard")) throw InputError(shard, "this sweep was not run with --shard");
    const auto index = manifest["shard"].at("index").get<std::size_t>();
    const auto own_count = manifest["shard"].at("count").get<std::size_t>();
    if (whole.is_null()) {
      whole = manifest;
      count = own_count;
    }
    std::string found = shard_difference(whole, manifest);
    if (found.empty() && !mix_builds) found = build_difference(whole, manifest);
    if (own_count != count) found = fmt::format("{} shards there, and {} here", count, own_count);
    if (!found.empty()) {
      throw InputError(
          shard, "this is not of the same sweep as " + shards.front().string() + ": " + found);
    }
    carry_builds(manifest, whole);
    if (const auto [other, is_new] = given.try_emplace(index, shard); !is_new) {
      faults.push_back(fmt::format("shard {}/{} is repeated, in {} and {}", index, count,
                                   other->second.string(), shard.string()));
    } else if (manifest["complete"] != true) {
      faults.push_back(fmt::format("shard {}/{} in {} is unfinished; its command resumes it", index,
                                   count, shard.string()));
    }
  }
  std::vector<std::size_t> missing;
  for (std::size_t index = 0; index < count; ++index) {
    if (!given.contains(index)) missing.push_back(index);
  }
  if (!missing.empty()) faults.push_back("missing: shard " + listed(missing, count));
  if (!faults.empty()) throw InputError("merge", fmt::format("{}", fmt::join(faults, "; ")));
  whole.erase("shard");
  return whole;
}

}  // namespace

SweepOutcome merge_shards(const Experiment& experiment,
                          const std::vector<std::filesystem::path>& shards,
                          const Destination& destination, const Context& context) {
  RunStore store(experiment, destination, merged_manifest(shards, destination.mix_builds), context);
  for (const std::filesystem::path& shard : shards) require_same_trainers(shard, store);
  store.begin();
  for (const std::filesystem::path& shard : shards) {
    const Json manifest = read_manifest(shard);
    copy_runs(shard, manifest, store, context.stop);
    if (manifest.at("shard").at("index") != 0) continue;
    for (const std::string& name : experiment.prepared_files()) {
      write_file(destination.folder / name, read_stored(shard, name).text);
    }
  }
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    if (store.has(experiment.coordinates(run))) continue;
    throw InputError("merge", fmt::format("shard {}/{} lacks the run {}; its command resumes it",
                                          run % shards.size(), shards.size(),
                                          run_label(experiment.coordinates(run))));
  }
  SweepOutcome outcome = store.settle();
  outcome.seconds = store.finish({{"runs", outcome.runs}, {"shards", shards.size()}});
  return outcome;
}

}  // namespace tacit
