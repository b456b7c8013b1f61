#include "tacit/release.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/stop_scope.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/base/text_file.h"
#include "host/data/release_folder.h"
#include "irl/baseline.h"
#include "privacy/gaussian.h"
#include "verbs/backend.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/private_plan.h"
#include "verbs/release_env.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

const char* unit_of_reward(const WorldSource& source) {
  return source.map ? "one tile's reward" : "the expected reward of one state and action";
}

std::string table_coverage(const Certificate& certificate, const WorldSource& source) {
  return fmt::format(
      "ε = {0:g} covers any two rewards within the sensitivity, an L2 distance of {1:g}: a change "
      "to {2} by {1:g}, or to four of them by {3:g} each. The dynamics, the starts and the "
      "terminal states count as public.\nEach reward gets noise with σ = {4:.3g}, and the policy "
      "may be useless if rewards differ by less.",
      certificate.epsilon, certificate.sensitivity, unit_of_reward(source),
      certificate.sensitivity / 2, certificate.sigma);
}

std::string weights_coverage(const Certificate& certificate) {
  std::vector<std::string> changes;
  std::vector<std::string> noises;
  for (const auto& [name, amount] : certificate.protect) {
    changes.push_back(fmt::format("of {} by {:g}", name, amount));
    noises.push_back(fmt::format("{:.3g} on {}", certificate.sigma * amount, name));
  }
  const double count = std::ssize(changes);
  return fmt::format(
      "ε = {:g} covers a change {}{}. All else of the reward counts as public, and the policy may "
      "give it away.\nThe noise has σ = {}, and may make the policy useless.",
      certificate.epsilon, fmt::join(changes, ", or "),
      count == 1 ? ""
                 : fmt::format(", or of all at once by {:.2f} times as much",
                               std::floor(100 / std::sqrt(count)) / 100),
      fmt::join(noises, " and "));
}

std::string coverage(const Certificate& certificate, const WorldSource& source) {
  return (certificate.protect.empty() ? table_coverage(certificate, source)
                                      : weights_coverage(certificate)) +
         " To see that beforehand, run this command on a public stand-in for the reward, with "
         "--preview in place of --out.\nReleases add up: each one of this reward spends its ε and "
         "δ again, and so does one that you look at and discard. Tuning on the real reward spends "
         "ε too.";
}

std::string preview_summary(const ReleasePreview& preview, const Certificate& certificate,
                            const FiniteWorld& world) {
  std::string text =
      "--preview declares this reward public: these figures are not private, and nothing is "
      "written.\n";
  const auto [least, most] = std::minmax_element(world.rewards.begin(), world.rewards.end());
  if (const double range = *most - *least;
      certificate.protect.empty() && range > certificate.sensitivity) {
    text += fmt::format(
        "The sensitivity does not cover this reward's range. Moving {} from the least to the most "
        "is a change of {:.4g}, for which ε is about {:.3g}.\n",
        unit_of_reward(world.source), range,
        gaussian_epsilon(certificate.sigma / range, certificate.delta));
  }
  const double kept = preview.normalized_return;
  if (std::isnan(kept)) return text + "Every policy has the same return here.";
  if (kept <= 0)
    return text + "A release would be useless: on average it does no better than random play.";
  return text + fmt::format(
                    "A release would keep {:.0f}% of the gain from random play to the "
                    "optimum, on average{}.",
                    100 * kept,
                    preview.low_return <= preview.random_return
                        ? ", and some would do no better than random play"
                        : "");
}

}  // namespace

// It must not call solve(), which plans on the true reward.
ReleaseResult release(const ReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  ReleaseResult result{certify_reward(request, settings), {}};
  if (request.out) require_room_for_release(*request.out);
  check_backend(context);
  const WorldSource& given = request.world.contents().source;
  if (given.file) {
    for (const std::string& warning : given.file->warnings) notify(context, warning);
  }
  notify(context, coverage(result.certificate, given));
  context.stop.throw_if_requested();

  PrivatePlan plan = plan_privately(given, world_rules(settings), result.certificate);
  result.policy = std::move(plan.policy);
  certify_policy(result.certificate, plan.policy_file, request.out);
  return result;
}

ReleasePreview preview_release(const ReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  const Certificate certificate = certify_reward(request, settings);
  check_backend(context);
  const auto world = solve(request.world, settings, context);
  const WorldRules rules = world_rules(settings);

  std::vector<double> returns(std::clamp(200'000 / world->mdp.states(), 20, 200));
  Progress progress(context, "preview", static_cast<double>(returns.size()), returns.size());
  run_parallel(returns.size(), thread_count(context), [&](std::size_t draw) {
    const auto with_noise = [&](std::vector<double> values, std::span<const double> amounts) {
      const std::vector<double> normals =
          with_seeded_noise(std::vector<double>(values.size()), unit_sigma_of(certificate),
                            {{}, Purpose::kRewardNoise, static_cast<int>(draw)});
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += amounts[i] * normals[i];
      return values;
    };
    returns[draw] = world->return_of(
        {value_iteration(noisy_world(world->source, rules, certificate, with_noise)).policy});
    progress.advance(1, 1);
  });
  std::sort(returns.begin(), returns.end());
  const int count = static_cast<int>(returns.size());
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / count;
  ReleasePreview preview{.sigma = certificate.sigma,
                         .releases = count,
                         .mean_return = mean,
                         .low_return = returns[count / 20],
                         .high_return = returns[count - 1 - count / 20],
                         .optimal_return = world->optimal_return,
                         .random_return = world->random_return,
                         .normalized_return = world->normalized(mean)};
  preview.summary = preview_summary(preview, certificate, *world);
  return preview;
}

namespace {

Answer release_answer(Json fields, const std::optional<std::string>& out) {
  if (out) fields["out"] = valid_text(*out);
  Json shown = fields;
  shown.erase("protect");  // The neighbours say it in words.
  shown.erase("shares");
  return {std::move(fields), format_fields(shown)};
}

Answer answer_of(const ReleaseRequest& request, const ReleaseResult& result) {
  const Json certificate = as_json(result.certificate);
  Answer answer = release_answer(certificate, request.out);
  answer.extras = {{"certificate", certificate}, {"policy", result.policy}};
  return answer;
}

Answer answer_of(const LogReleaseRequest& request, const LogReleaseResult& result) {
  Json fields = as_json(result.certificate);
  if (result.layers.empty()) fields["states"] = result.states.size();
  Json policy = Json::array();
  for (std::size_t i = 0; i < result.states.size(); ++i)
    policy.push_back(Json::array({json_name(result.states[i]), json_name(result.actions[i])}));
  Answer answer = release_answer(std::move(fields), request.out);
  answer.fields["summary"] = result.summary;
  answer.text += "\n" + wrapped(result.summary + "\n");
  answer.extras = {{"certificate", as_json(result.certificate)}, {"policy", policy}};
  if (result.layers.empty()) return answer;
  answer.extras["weights"] = result.layers;
  answer.extras["metadata"] = parse_json(result.metadata);
  return answer;
}

Answer answer_of(const ReleasePreview& preview) {
  Json fields = {{"sigma", preview.sigma},
                 {"releases", preview.releases},
                 {"return", json_number(preview.mean_return)},
                 {"return_low", json_number(preview.low_return)},
                 {"return_high", json_number(preview.high_return)},
                 {"optimal_return", preview.optimal_return},
                 {"random_return", preview.random_return},
                 {"normalized_return", json_number(preview.normalized_return)}};
  const std::string text = format_fields(fields) + "\n" + wrapped(preview.summary + "\n");
  fields["summary"] = preview.summary;
  return {std::move(fields), text};
}

Answer run_release(Arguments& given, const Context& context) {
  if (given.is_command && !given.has("out") && !given.has("preview"))
    throw InputError("release", "--out is required, or --preview");
  if (given.has("logs")) {
    const auto request = given.request<LogReleaseRequest>(context);
    return answer_of(request, release_from_logs(request, context));
  }
  if (given.has("env")) return run_env_release(given, context);
  if (!given.has("sensitivity") && !given.has("protect"))
    throw InputError("release", "--sensitivity is required, or --protect, or --logs");
  auto request = given.request<ReleaseRequest>(context);
  for (const auto& [name, amount] : given.value("protect").items())
    request.protect.push_back({name, typed<double>(amount, "--protect " + name)});
  return given.has("preview") ? answer_of(preview_release(request, context))
                              : answer_of(request, release(request, context));
}

}  // namespace

Verb release_verb() {
  using OfLogs = LogReleaseRequest;
  using InEnv = EnvReleaseRequest;
  return {
      "release",
      "Make a policy to publish, with secret noise and a certificate",
      "--map 5x5-ring --epsilon 3 --sensitivity 11 --out release",
      {world_options(),
       option("epsilon", "The privacy budget", &ReleaseRequest::epsilon, &OfLogs::epsilon,
              &InEnv::epsilon)
           .required()
           .checked_by(checked_epsilon_value),
       delta_option(), sensitivity_option().sets(&ReleaseRequest::sensitivity).by_default(""),
       option("out", "A new or empty folder", &ReleaseRequest::out, &OfLogs::out, &InEnv::out),
       Option{"preview", Takes::kSwitch,
              "Declare the secret a public stand-in, and only show what a release would return"}
           .excludes({"out"}),
       Option{"protect", Takes::kNamedNumbers,
              "Hide only these weights, or parameters: ε covers a change of each by its amount",
              "NAME=AMOUNT,..."}
           .excludes({"sensitivity"}),
       option("env",
              "Hide parameters of a world of `tacit info`, or of a world's C++ file, which is run "
              "as code",
              &InEnv::env)
           .excludes({"world", "map", "mdp", "wind", "rewards", "weights", "rename", "sensitivity",
                      "logs"})
           .needs({"protect"}),
       option("method", "The learner in that world: ppo, dqn or actor-critic", &InEnv::method)
           .needs({"env"}),
       Option{"ranges", Takes::kNamedTexts, "Public bounds, within which a noisy parameter is kept",
              "NAME=LOW:HIGH,..."}
           .needs({"env"}),
       Option{"public", Takes::kNamedNumbers, "For a preview, the public value to compare with",
              "NAME=NUMBER,..."}
           .by_default("the middle of the range, or the world's default")
           .needs({"env"})
           .excludes({"out"}),
       option("releases", "How many a preview in that world trains", &InEnv::releases)
           .needs({"env"})
           .excludes({"out"}),
       option("logs",
              "Learn from users' logs, and protect each user. CSV with a user, a state or "
              "features, an action and a reward, and for episodes what came next",
              &OfLogs::logs)
           .excludes({"world", "map", "mdp", "wind", "rewards", "weights", "sensitivity", "protect",
                      "preview"}),
       option("user", "The log's column that names the person, or row if nobody has two rows",
              &OfLogs::user)
           .shaped("COLUMN|row")
           .needs({"logs"}),
       option("features", "The log's columns that the policy sees: numbers or names",
              &OfLogs::features)
           .shaped("A,B,...")
           .needs({"logs"}),
       option("reward-step", "First round the log's rewards to its multiples", &OfLogs::reward_step)
           .needs({"logs"}),
       encoding_option(), compute_options()},
      run_release};
}

}  // namespace tacit
