#include "host/studies/audit/trials.h"

#include <algorithm>

#include "core/key.h"
#include "host/studies/reward/own_trainer.h"
#include "host/studies/reward/training.h"
#include "host/sweep/waves.h"
#include "host/worlds/world_contents.h"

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
  for (Releases& sides : releases) sides.fill(std::vector<SeenPolicy>(trials));
  const auto train = [&](RunWave& wave) {
    std::vector<Training> runs;
    for (const std::size_t i : wave.runs) {
      Training& run = runs.emplace_back(model);
      run.world = worlds[i / trials];
      run.key = KeyHasher().add_key(model.key).add_text(stage).add_integer(i).key();
    }
    auto number = wave.runs.begin();
    for (Trained& trained : train_runs(workers.backend, runs, workers.progress)) {
      const std::size_t world = *number / trials;
      const std::size_t trial = *number++ % trials;
      if (!trained.diverged)
        releases[world / 2][world % 2][trial].policy = std::move(trained.policy);
    }
    workers.progress.advance(0, runs.size());
  };
  run_stages({{first_runs(worlds.size() * trials), train}}, workers);
  return releases;
}

int most_runs(const DesignChoices& choices) {
  return choices.most_pilot_runs() + 2 * choices.trials;
}

// `work` is that of one run.
AuditTrials design_and_train(const Mdp& mdp, const DesignChoices& choices, const TrainPairs& train,
                             Progress& progress, double work) {
  const AuditDesign design = design_audit(mdp, choices, train);
  const int spared = choices.most_pilot_runs() - design.pilot_runs;
  progress.advance(spared * work, spared);
  return {design, std::move(train({&design.pair, 1}, choices.trials, "audit")[0])};
}

}  // namespace

AuditTrials run_trials(const Training& model, const DesignChoices& choices, Backend& backend,
                       const Context& context) {
  const double work = training_work(*model.method, model.settings, model.world->source);
  Progress progress(context, "audit", most_runs(choices) * work, most_runs(choices));
  const TrainPairs train = [&](std::span<const RewardPair> pairs, int trials,
                               const std::string& stage) {
    return train_pairs(model, pairs, trials, stage, {backend, context, progress});
  };
  return design_and_train(model.world->mdp, choices, train, progress, work);
}

AuditTrials run_own_trials(const Trainer& trainer, const World& world, double epsilon,
                           std::int64_t seed, const DesignChoices& choices,
                           const Context& context) {
  // Every library takes a seed of 31 bits. Counting from a hashed start, none comes twice.
  constexpr std::int64_t kSeeds = std::int64_t{1} << 31U;
  std::int64_t next_seed = KeyHasher().add_integer(seed).key().low;
  Progress progress(context, "audit", most_runs(choices), most_runs(choices));
  const TrainPairs train = [&](std::span<const RewardPair> pairs, int trials,
                               const std::string& /*stage*/) {
    std::vector<World> worlds;
    for (const RewardPair& pair : pairs) {
      const World::Contents& given = world.contents();
      for (const auto* rewards : {&pair.first, &pair.second})
        worlds.push_back(world_paying(given.source, given.mdp(), given.settings, *rewards));
    }
    // The rewards take turns, so that a trainer which drifts over time does not tell them apart.
    std::vector<TrainerJob> jobs;
    for (std::size_t i = 0; i < worlds.size() * trials; ++i)
      jobs.push_back(job_in(worlds[i % worlds.size()], next_seed++ % kSeeds, epsilon));
    std::vector<Releases> releases(pairs.size());
    run_trainer(trainer, jobs, [&](std::size_t job, SeenPolicy seen) {
      releases[job % worlds.size() / 2][job % 2].push_back(std::move(seen));
      progress.advance(1, 1);
    });
    return releases;
  };
  return design_and_train(world.contents().mdp(), choices, train, progress, 1);
}

}  // namespace tacit
