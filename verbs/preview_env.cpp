// tacit release --env --preview. Each draw trains three policies with one seed, and plays them in
// its true world.
#include <numeric>

#include <fmt/format.h>

#include "core/key.h"
#include "core/stop_scope.h"
#include "host/studies/control/runs.h"
#include "host/sweep/waves.h"
#include "privacy/audit/replayable_noise.h"
#include "verbs/backend.h"
#include "verbs/parameter_noise.h"

namespace tacit {
namespace {

enum PreviewArm { kNoisyValues, kPublicValues, kTrueValues, kPreviewArms };

// [draw][parameter]. Those that have only a range cover it evenly, each in an order of its own.
std::vector<std::vector<double>> stand_in_truths(const EnvReleaseRequest& request,
                                                 const ParameterNoise& mechanism,
                                                 SecretNoise& noise) {
  std::vector<std::vector<double>> truths(request.releases);
  for (std::size_t i = 0; i < request.protect.size(); ++i) {
    const auto& range = request.protect[i].range;
    const std::optional<double> given = mechanism.set_value(i);
    if (given && range && (*given < range->first || *given > range->second)) {
      throw InputError("--ranges " + request.protect[i].name,
                       fmt::format("the true value, {}, lies outside it", *given));
    }
    for (std::size_t draw = 0; draw < truths.size(); ++draw) {
      const double place = (static_cast<double>(draw) + 0.5) / request.releases;
      truths[draw].push_back(given.value_or(range ? std::lerp(range->first, range->second, place)
                                                  : mechanism.default_value(i)));
      std::swap(truths[draw][i], truths[noise.word() % (draw + 1)][i]);
    }
  }
  return truths;
}

struct PreviewReturn {
  double trained = NAN;  // If the run failed.
  double random = NAN;
};

// The runs are [draw][arm].
std::vector<PreviewReturn> returns_in_true_worlds(std::span<const ControlRun> runs,
                                                  const Context& context) {
  const ControlWorld& world = *runs.front().world;
  const auto count = static_cast<double>(runs.size());
  const auto backend = choose_backend(context, {runs.size(), count * run_cost(runs.front()).work});
  compile_ahead(runs.front(), *backend, context);
  Progress progress(context, "preview", count, runs.size());
  std::vector<PreviewReturn> returns(runs.size());
  const auto train = [&](RunWave& wave) {
    std::vector<ControlRun> own;
    for (const std::size_t number : wave.runs) own.push_back(runs[number]);
    ControlWave played{&world, *backend, wave.on_progress,
                       run_control(own, *backend, wave.on_progress)};
    played.play([&](std::size_t i) {
      const ControlRun& truth = runs[wave.runs[i] - wave.runs[i] % kPreviewArms + kTrueValues];
      return games_of(world, truth.env(kHeldOutRows), played.outcomes[i].policy, truth.key(),
                      truth.settings->integer("evaluation.episodes"));
    });
    for (std::size_t i = 0; i < own.size(); ++i) {
      const ControlOutcome& outcome = played.outcomes[i];
      if (outcome.is_ok()) returns[wave.runs[i]] = {outcome.games.reward, outcome.random_return};
    }
    progress.advance(0, own.size());
  };
  run_stages({{first_runs(runs.size()), train, [](std::size_t /*run*/) { return 1.0; }}},
             {*backend, context, progress});
  return returns;
}

void sum_up_returns(std::span<const PreviewReturn> returns, EnvReleasePreview& preview) {
  std::array<std::vector<double>, kPreviewArms> arms;
  std::vector<double> at_random;
  for (std::size_t first = 0; first < returns.size(); first += kPreviewArms) {
    const auto draw = returns.subspan(first, kPreviewArms);
    if (std::ranges::any_of(draw, [](const auto& one) { return std::isnan(one.trained); })) {
      ++preview.failed_releases;
      continue;
    }
    for (int arm = 0; arm < kPreviewArms; ++arm) arms.at(arm).push_back(draw[arm].trained);
    at_random.push_back(draw[kTrueValues].random);
  }
  const auto count = static_cast<double>(at_random.size());
  if (count == 0) return;
  const auto mean = [&](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / count;
  };
  preview.mean_return = mean(arms[kNoisyValues]);
  preview.low_return = std::ranges::min(arms[kNoisyValues]);
  preview.high_return = std::ranges::max(arms[kNoisyValues]);
  preview.public_return = mean(arms[kPublicValues]);
  preview.unprotected_return = mean(arms[kTrueValues]);
  preview.random_return = mean(at_random);
  double squares = 0;
  for (std::size_t i = 0; i < at_random.size(); ++i) {
    squares += std::pow(arms[kNoisyValues][i] - arms[kPublicValues][i] -
                            (preview.mean_return - preview.public_return),
                        2);
  }
  preview.standard_error = std::sqrt(squares / (count - 1) / count);
}

std::string compare_with_public(const EnvReleasePreview& preview, bool truth_is_public) {
  std::string text =
      "--preview declares these parameters public: these figures are not private, and nothing is "
      "written.\n";
  if (preview.failed_releases > 0) {
    text += fmt::format(
        "In {} of {} draws a training failed, and those enter no mean. A release that fails still "
        "spends its ε, so keep the noisy values where the world works, with --ranges.\n",
        preview.failed_releases, preview.releases);
  }
  if (std::isnan(preview.mean_return)) return text + "No draw is left to compare.";
  std::string values;
  for (const auto& [name, value] : preview.public_values)
    values += fmt::format("{}{} = {:.4g}", values.empty() ? "" : " and ", name, value);
  text += fmt::format(
      "A release would return {:.4g} on average, against {:.4g} without protection and {:.4g} for "
      "random play. Training on the public {}, which gives nothing away, returns {:.4g}. ",
      preview.mean_return, preview.unprotected_return, preview.random_return, values,
      preview.public_return);
  if (truth_is_public) {
    return text +
           "Here that is the true world too, which flatters it. For a fair comparison, give "
           "--ranges, or a true value with --set env.NAME=NUMBER.";
  }
  const double gain = preview.mean_return - preview.public_return;
  return text + (gain <= 0 ? "That is no worse, so prefer it: `tacit train --env` makes it."
                           : fmt::format("A release gains {:.3g} over that, with a standard error "
                                         "of {:.2g}.",
                                         gain, preview.standard_error));
}

}  // namespace

EnvReleasePreview preview_release_in_env(const EnvReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.releases < 2 || request.releases > 10'000)
    throw InputError(fmt::format("--releases {}", request.releases), "it must be from 2 to 10,000");
  const ParameterNoise mechanism(request, context);
  EnvReleasePreview preview{mechanism.certificate.sigma, request.releases};
  std::vector<double> public_values;
  for (std::size_t i = 0; i < request.protect.size(); ++i) {
    const auto& [name, amount, range, given] = request.protect[i];
    public_values.push_back(given.value_or(range ? std::midpoint(range->first, range->second)
                                                 : mechanism.default_value(i)));
    preview.public_values.emplace_back(name, public_values.back());
  }
  SecretNoise noise = replayable_noise(KeyHasher().add_text("preview").key());
  std::vector<ControlRun> runs;
  bool truth_is_public = true;
  for (const std::vector<double>& truth : stand_in_truths(request, mechanism, noise)) {
    const std::int64_t seed = std::ssize(runs) / kPreviewArms;
    for (const auto& values : {mechanism.with_noise(truth, noise), public_values, truth})
      runs.push_back(mechanism.run_at(values, seed));
    truth_is_public =
        truth_is_public && std::ranges::equal(truth, public_values, [](double a, double b) {
          return static_cast<float>(a) == static_cast<float>(b);
        });
  }
  sum_up_returns(returns_in_true_worlds(runs, context), preview);
  preview.summary = compare_with_public(preview, truth_is_public);
  return preview;
}

}  // namespace tacit
