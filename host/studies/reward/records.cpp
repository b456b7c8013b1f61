#include "host/studies/reward/records.h"

#include "host/base/checksum.h"
#include "host/base/error.h"
#include "host/studies/reward/leak.h"
#include "host/sweep/results/trainer_records.h"

namespace tacit {
namespace {

// The cells that describe a run's privacy, status and utility.
Json training_cells(const TrainedRun& run) {
  const FiniteWorld& world = *run.world;
  Json cells = {{"privacy_unit", run.privacy_unit},
                {"sigma", json_number(run.sigma)},
                {"status", run.seen.policy.empty() ? "diverged" : "ok"},
                {"optimal_return", json_number(world.optimal_return)},
                {"random_return", json_number(world.random_return)}};
  if (run.seen.policy.empty()) return cells;
  const Utility utility =
      world.utility(run.seen.policy, run.settings->real("evaluation.tolerance"));
  const double achieved =
      run.seen.probabilities.empty() ? utility.expected_return : world.return_of(run.seen);
  cells.update({{"return", json_number(achieved)},
                {"normalized_return", json_number(world.normalized(achieved))},
                {"optimal_actions", utility.optimal_actions},
                {"test_return", json_number(run.test_return)}});
  return cells;
}

// In single precision, so that the order of a sum seldom shows.
std::string trained_checksum(const SeenPolicy& seen) {
  Checksum checksum;
  checksum.add(std::as_bytes(std::span(seen.policy))).add(std::as_bytes(std::span(seen.missing)));
  for (const std::vector<double>* table : {&seen.probabilities, &seen.q_values}) {
    std::vector<float> values = {static_cast<float>(table->size())};
    // Adding 0 turns -0 into 0.
    for (const double value : *table) values.push_back(static_cast<float>(value) + 0.0F);
    checksum.add(std::as_bytes(std::span(values)));
  }
  return checksum.text();
}

}  // namespace

Json record_without_attacks(const TrainedRun& run) {
  Json record = {{"rows", Json::array({training_cells(run)})},
                 {"policy", run.seen.policy.empty() ? Json() : Json(run.seen.policy)}};
  if (run.is_own) record[kTrainedChecksum] = trained_checksum(run.seen);
  return record;
}

FinishedRun attack_run(const TrainedRun& run, const StopToken& stop) {
  const FiniteWorld& world = *run.world;
  const bool diverged = run.seen.policy.empty();
  Json record = record_without_attacks(run);
  Json cells = record["rows"][0];
  cells["size"] = world.source.size();
  Json rows = Json::array();
  Json rewards = Json::object();
  Json action_rewards = Json::object();
  for (const Json& name : run.settings->at("attacks")) {
    Json& row = rows.emplace_back(cells);
    row["attack"] = name;
    if (diverged) continue;
    const Attack& attack = find_named(attacks(), name.get<std::string>(), "attack", "attacks");
    if ((attack.sees == Attack::Sees::kQValues && run.seen.q_values.empty()) ||
        (attack.sees == Attack::Sees::kActions && !run.seen.missing.empty())) {
      row["status"] = kNotApplicable;
      continue;
    }
    const Leak leak =
        measure_leak(world, attack, run.seen, *run.settings, {.threads = 1, .stop = stop});
    row["degenerate"] = leak.recovery->failed() ? Json() : Json(leak.recovery->degenerate());
    row.update(leak_cells(leak.found, leak.baseline));
    if (leak.recovery->failed()) {
      row["status"] = "attack-failed";
    } else {
      rewards[std::string(attack.name)] = leak.recovery->reward;
      if (world.paid_per == RewardForm::kPerAction)
        action_rewards[std::string(attack.name)] = leak.recovery->action_rewards;
    }
  }
  if (rows.empty()) rows.push_back(cells);
  record["rows"] = rows;
  record["recovered_rewards"] = rewards;
  if (diverged) return {record};
  if (!action_rewards.empty()) record["recovered_action_rewards"] = action_rewards;
  return {record, run.weights};
}

}  // namespace tacit
