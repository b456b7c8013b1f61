#include "host/studies/audit/canary.h"

#include "core/key.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "privacy/audit/replayable_noise.h"

namespace tacit {

CanaryRuns one_training_each(std::function<double(bool, SecretNoise&)> score) {
  constexpr int kTrialsPerRun = 10;
  return {kTrialsPerRun, [score = std::move(score)](SecretNoise& noise) {
            CanarySides scores;
            for (int i = 0; i < 2 * kTrialsPerRun; ++i)
              scores.at(i % 2).push_back(score(i % 2 == 1, noise));
            return scores;
          }};
}

CanarySides run_canary(const Canary& canary, const CanaryTerms& terms, std::size_t count,
                       std::int64_t seed, const Context& context) {
  const CanaryRuns prepared = canary.prepare(terms);
  const std::size_t runs = (count + prepared.trials_per_run - 1) / prepared.trials_per_run;
  const Key key = KeyHasher().add_integer(seed).add_text(canary.learner + canary.name).key();
  Progress progress(context, canary.learner + " " + canary.name, static_cast<double>(runs), runs);
  CanarySides all;
  map_in_order(
      runs, thread_count(context),
      [&](std::size_t run) {
        SecretNoise noise = replayable_noise(KeyHasher().add_key(key).add_integer(run).key());
        CanarySides scores = prepared.run(noise);
        progress.advance(1, 1);
        return scores;
      },
      [&](std::size_t /*run*/, const CanarySides& scores) {
        for (const int side : {0, 1})
          all.at(side).insert(all.at(side).end(), scores.at(side).begin(), scores.at(side).end());
      });
  for (std::vector<double>& side : all) side.resize(count);
  return all;
}

}  // namespace tacit
