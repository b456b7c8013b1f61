#include "host/audit/trials.h"

#include <algorithm>

#include "core/key.h"
#include "host/base/parallel.h"
#include "host/reward/training.h"
#include "host/schedule/experiment.h"

namespace tacit {
namespace {

// Every run has a key of its own, even where the two rewards are the same.
std::vector<Releases> train_pairs(const Training& model, std::span<const RewardPair> pairs,
                                  std::size_t trials, std::string_view stage,
                                  const Workers& workers) {
  std::vector<std::shared_ptr<const FiniteWorld>> worlds;
  std::vector<Releases> releases(pairs.size());
  for (const RewardPair& pair : pairs) {
    worlds.push_back(std::make_shared<const FiniteWorld>(*model.world, pair.first));
    worlds.push_back(std::make_shared<const FiniteWorld>(*model.world, pair.second));
  }
  for (Releases& sides : releases) sides.fill(std::vector<Observation>(trials));
  const auto train_wave = [&](std::size_t begin, std::size_t end) {
    std::vector<Training> runs(end - begin, model);
    for (std::size_t i = begin; i < end; ++i) {
      runs[i - begin].world = worlds[i / trials];
      runs[i - begin].key = KeyHasher().add_key(model.key).add_text(stage).add_integer(i).key();
    }
    std::vector<Trained> trained = train_runs(workers.backend, runs, workers.progress);
    for (std::size_t i = begin; i < end; ++i) {
      if (trained[i - begin].diverged) continue;
      releases[i / trials / 2][i / trials % 2][i % trials].policy =
          std::move(trained[i - begin].policy);
    }
    workers.progress.advance(0, end - begin);
    return std::vector<HostWork>{};
  };
  run_waves(worlds.size() * trials, workers.backend.wave_size(), thread_count(workers.context),
            train_wave);
  return releases;
}

}  // namespace

AuditTrials run_trials(const Training& model, const DesignChoices& choices, Backend& backend,
                       const Context& context) {
  const int runs = choices.most_pilot_runs() + 2 * choices.trials;
  const double work = training_work(*model.method, model.settings, model.world->source);
  Progress progress(context, "audit", runs * work, runs);
  const TrainPairs train = [&](std::span<const RewardPair> pairs, int trials,
                               const std::string& stage) {
    return train_pairs(model, pairs, trials, stage, {backend, context, progress});
  };
  const AuditDesign design = design_audit(model.world->mdp, choices, train);
  const int spared = choices.most_pilot_runs() - design.pilot_runs;
  progress.advance(spared * work, spared);
  return {design, std::move(train({&design.pair, 1}, choices.trials, "audit")[0])};
}

}  // namespace tacit
