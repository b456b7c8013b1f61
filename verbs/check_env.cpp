// tacit check --env: what a policy says of its world.
#include <algorithm>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/report/page.h"
#include "host/report/shadow_pages.h"
#include "host/studies/shadows/replies.h"
#include "irl/net_traits.h"
#include "irl/rank_test.h"
#include "verbs/backend.h"
#include "verbs/check_shadows.h"
#include "verbs/layout.h"
#include "verbs/shadow_trainer.h"
#include "verbs/target_file.h"
#include "verbs/values.h"

namespace tacit {
namespace {

constexpr int kUsualShadows = 256;

WorldFacts::Parameter::Type numeric_type(const ControlWorld& world, const std::string& name,
                                         const std::string& place) {
  if (!world.has_parameter(name)) {
    throw InputError(place, world.parameters().empty()
                                ? world.name() + " has no parameters"
                                : unknown("parameter", name, world.parameters()));
  }
  const auto type = parameter_type_of(world, name);
  if (type == WorldFacts::Parameter::Type::kTable)
    throw InputError(place, name + " is a table, and only a number can be estimated");
  return type;
}

// In order of name, so that the order in which they were given changes nothing.
std::vector<SecretParameter> secrets_of(const EnvCheckRequest& request, const ControlWorld& world,
                                        const Settings& settings, const Context& context) {
  using enum WorldFacts::Parameter::Type;
  if (request.ranges.empty())
    throw InputError("check --env", "--ranges must name a secret parameter, as in NAME=LOW:HIGH");
  std::map<std::string, SecretParameter> named;
  for (const auto& [name, low, high] : request.ranges) {
    const std::string place = fmt::format("--ranges {}={}:{}", valid_text(name), low, high);
    const auto type = numeric_type(world, name, place);
    if (!(low < high && low >= -1e30 && high <= 1e30))
      throw InputError(place, "the lower end goes first, and each is at most 1e30 in size");
    if (type == kBool && (low != 0 || high != 1))
      throw InputError(place, name + " is true or false, so its range is 0:1");
    if (type == kInt && (low != std::floor(low) || high != std::floor(high) || high - low > 1e9))
      throw InputError(place, name + " is a whole number, and so must its ends be, within 1e9");
    const double truth = parameter_value(world, settings, name);
    const bool is_given = settings.was_set("env." + name);
    const std::string advice = fmt::format(
        "give the value that the policy was trained with, as "
        "in --set env.{}=VALUE",
        name);
    if (!(truth >= low && truth <= high)) {
      throw InputError(place, fmt::format("the {} value, {}, lies outside it{}",
                                          is_given ? "true" : "world's own", truth,
                                          is_given ? "" : "; " + advice));
    }
    if (!is_given) {
      notify(context,
             fmt::format("The true {} is taken to be the world's own, {}. If it is not, {}.", name,
                         truth, advice));
    }
    const SecretParameter secret{{name, low, high}, type == kInt || type == kBool, truth};
    if (!named.emplace(name, secret).second) throw InputError(place, "it has two ranges");
  }
  std::vector<SecretParameter> secrets;
  for (const auto& [name, secret] : named) secrets.push_back(secret);
  return secrets;
}

// What the attacker sees of each shadow and of the policy.
class PolicyViews {
 public:
  PolicyViews(const ControlWorld& world, ObservationBatch probes, const CheckedPolicy& policy,
              bool is_own_trainer)
      : box_(world.box()),
        probes_(std::move(probes)),
        inputs_(probes_.numbers.begin(), probes_.numbers.end()),
        policy_(policy),
        is_own_trainer_(is_own_trainer) {
    space_.numbers = box_.low.size();
    for (int i = 0; i < world.sizes().actions && box_.low.empty(); ++i)
      space_.names.push_back(std::to_string(i));
    if (policy.net && (policy.net->net.last().outputs != world.sizes().actions ||
                       policy.net->box.low.size() != box_.low.size()))
      throw InputError(policy.place, "its actions are not those of " + world.name());
    of_policy_ = describe(policy.function.ask(probes_), policy.function.gives_logits,
                          policy.net ? &*policy.net : nullptr);
  }

  void add_net(const PlainNet& net) {
    of_shadows_.push_back(
        describe(reply_of_net(net, inputs_), box_.low.empty(), policy_.net ? &net : nullptr));
  }
  // False if its training failed, which an empty reply says.
  bool add_function(const ParameterValues& parameters, std::int64_t seed) {
    PolicyReply reply = policy_.function.ask_shadow(parameters, seed, probes_);
    if (reply.numbers.empty()) return false;
    of_shadows_.push_back(describe(std::move(reply), policy_.function.gives_logits, nullptr));
    return true;
  }

  std::vector<PolicyView> all() const {
    std::vector<PolicyView> views = of_policy_;
    for (std::size_t i = 0; i < views.size(); ++i) {
      std::vector<std::vector<float>>& policies = views[i].policies;
      for (const auto& shadow : of_shadows_)
        policies.insert(policies.end() - 1, shadow[i].policies[0]);
    }
    return views;
  }

 private:
  std::vector<float> actions_in(const CheckedReply& reply) const {
    std::vector<float> actions;
    for (std::size_t row = 0; row < probes_.rows(); ++row) {
      for (std::size_t i = 0; i < space_.numbers; ++i) {
        const double share = (reply.numbers(row)[i] - box_.low[i]) / (box_.high[i] - box_.low[i]);
        actions.push_back(static_cast<float>(std::clamp(share, 0.0, 1.0)));
      }
      if (space_.numbers > 0) continue;
      const int choice = reply.choice(row);
      if (choice < 0) {
        throw InputError(policy_.place, fmt::format("an action here is a whole number from 0 to {}",
                                                    space_.names.size() - 1));
      }
      for (int i = 0; i < std::ssize(space_.names); ++i) actions.push_back(i == choice ? 1 : 0);
    }
    return actions;
  }

  // Outputs and the sizes of weights differ too much between trainers to carry over.
  std::vector<PolicyView> describe(PolicyReply reply, bool gives_logits,
                                   const PlainNet* net) const {
    const CheckedReply checked(std::move(reply), gives_logits, probes_.rows(), space_,
                               policy_.place);
    std::vector<PolicyView> views = {{"actions", true, {actions_in(checked)}}};
    if (net == nullptr) return views;
    views.push_back({"centres", false, {first_layer_centres(net->net, net->parameters)}});
    if (!is_own_trainer_) return views;
    views.push_back({"scales", false, {first_layer_sizes(net->net, net->parameters)}});
    views.push_back({"outputs", true, {net_outputs(net->net, net->parameters, inputs_)}});
    return views;
  }

  ActionBox box_;
  ActionSpace space_;
  ObservationBatch probes_;
  std::vector<float> inputs_;
  const CheckedPolicy& policy_;
  bool is_own_trainer_;
  std::vector<PolicyView> of_policy_;
  std::vector<std::vector<PolicyView>> of_shadows_;
};

// Shadows may be added in several turns.
class ShadowAttack {
 public:
  ShadowAttack(ShadowPlan plan, const CheckedPolicy& policy, Backend& backend,
               const Context& context, EnvCheckResult& result)
      : plan_(std::move(plan)),
        views_(*plan_.world, plan_.probes(backend, context), policy, result.is_own_trainer),
        backend_(backend),
        context_(context),
        result_(result) {}

  void attack_with(int shadows) {
    result_.trainer == "function" ? call_up_to(shadows) : train_up_to(shadows);
    result_.shadows = shadows;
    const int failed = result_.failed_shadows;
    if (4 * failed > shadows || shadows - failed < kLeastDraws) {
      throw InputError("--ranges", fmt::format("{} of {} shadows diverged, or met a number that is "
                                               "not finite. Keep to values that the world can take",
                                               failed, shadows));
    }
    result_.parameters = test_parameters(plan_.secrets, views_.all(), result_.is_own_trainer);
  }

 private:
  void keep_secrets_of(int shadow) {
    for (SecretParameter& secret : plan_.secrets)
      secret.of_shadows.push_back(plan_.secret_of(shadow, secret));
  }

  void call_up_to(int end) {
    Progress progress(context_, "shadows", end - result_.shadows, end - result_.shadows);
    for (int shadow = result_.shadows; shadow < end; ++shadow) {
      if (views_.add_function(plan_.world_of(shadow), plan_.seed_of(shadow))) {
        keep_secrets_of(shadow);
      } else {
        ++result_.failed_shadows;
      }
      progress.advance(1, 1);
    }
  }

  void train_up_to(int end) {
    const auto [shadows, was_cached] = plan_.train(result_.shadows, end, backend_, context_);
    result_.cached_shadows += was_cached ? end - result_.shadows : 0;
    for (int i = 0; i < std::ssize(shadows); ++i) {
      context_.stop.throw_if_requested();
      result_.failed_shadows += shadows[i].is_ok ? 0 : 1;
      if (!shadows[i].is_ok) continue;
      views_.add_net(shadows[i].policy);
      keep_secrets_of(result_.shadows + i);
      returns_ += shadows[i].mean_return;
      random_returns_ += shadows[i].random_return;
    }
    result_.shadow_return = returns_ / (end - result_.failed_shadows);
    result_.random_return = random_returns_ / (end - result_.failed_shadows);
  }

  ShadowPlan plan_;
  PolicyViews views_;
  Backend& backend_;
  const Context& context_;
  EnvCheckResult& result_;
  double returns_ = 0, random_returns_ = 0;
};

std::string summary_of_parameter(const CheckedParameter& own, const EnvCheckResult& result) {
  const std::string& name = own.range.name;
  const std::string interval =
      result.is_own_trainer
          ? fmt::format(" (95% interval: {:.3g} to {:.3g})", own.interval_low, own.interval_high)
          : "";
  const std::string estimate =
      fmt::format("puts it at {:.3g}{} where the truth is {:g}", own.estimate, interval, own.truth);
  const std::string explains = fmt::format(
      "explains {:.0f}% of its variance over {} shadows, where chance explains none",
      std::floor(100 * std::max(own.explained, 0.0)), result.shadows - result.failed_shadows);
  const std::string p = fmt::format("p = {:.2g}", result.p_value);
  if (result.verdict == "leaks")
    return fmt::format("The policy gives {} away ({}): an attacker {}, and {}.", name, p, estimate,
                       explains);
  if (!result.is_own_trainer) {
    return fmt::format(
        "This policy alone is no evidence that it gives {} away ({}): an attacker {}, and {}; one "
        "policy is a weak test, so give its trainer with --method if you can.",
        name, p, estimate, explains);
  }
  if (own.shadows_p_value < own.p_value) {
    return fmt::format(
        "This policy's trainer gives {0} away, since an attacker {1}, but for this policy the "
        "attacker {2} "
        "({3}); make sure that env.{0} is the value that it was trained with.",
        name, explains, estimate, p);
  }
  return fmt::format(
      "There is no evidence that the policy gives {} away ({}), which is no proof of privacy: an "
      "attacker {}, and {}.",
      name, p, estimate, explains);
}

// Each parameter is a further chance of a false alarm.
void give_env_verdict(EnvCheckResult& result) {
  const auto count = static_cast<double>(result.parameters.size());
  const double least = std::ranges::min(result.parameters, {}, &CheckedParameter::p_value).p_value;
  result.p_value = std::min(1.0, count * least);
  const bool leaks = result.p_value <= kLeakLevel;
  result.verdict = leaks ? "leaks" : "no-evidence";
  const auto worst = std::ranges::max_element(result.parameters, {}, [&](const auto& own) {
    return std::pair(leaks && count * own.p_value <= kLeakLevel, own.explained);
  });
  result.summary = summary_of_parameter(*worst, result);
}

}  // namespace

EnvCheckResult check_env(const EnvCheckRequest& request, const Context& context) {
  constexpr double kUsualWork = 6e11;  // Under a minute of one core.
  constexpr double kClearLeak = 0.001;
  const StopScope stop_scope(context);
  // With fewer, no p-value could reach the level.
  const int least = (kLeastDraws + 1) * std::max(static_cast<int>(request.ranges.size()), 1);
  if (request.shadows && (*request.shadows < least || *request.shadows > kMostShadows)) {
    throw InputError(fmt::format("--shadows {}", *request.shadows),
                     fmt::format("for these ranges it must be from {} to {}", least, kMostShadows));
  }
  if (request.out)
    check_target("--out", *request.out, "a report", [&] { return is_report(*request.out); });
  const CheckedPolicy policy = open_policy(request.policy);
  Study study{"check", {}, Settings(StudyKind::kControl), {}};
  apply_overrides(study.settings, as_assignments(request.settings));
  ControlWorld world(request.env, {}, "--env", context);
  apply_parameters(study, {&world, 1}, context);
  world.env(study.settings);
  std::vector<SecretParameter> secrets = secrets_of(request, world, study.settings, context);
  if (const std::string own = to_text(policy.about.value("env", Json(world.name())));
      own != world.name())
    notify(context, fmt::format("Warning: the policy was trained in {}, and this is {}.",
                                quote(own), world.name()));
  ShadowTrainer trainer = choose_trainer(request, policy, world, study.settings, context);
  for (const auto& [name, deviation] : trainer.noise) {
    const std::string place = request.noise.contains(name) ? "--noise " + name : policy.place;
    numeric_type(world, name, place);
    if (!(deviation >= 0 && deviation <= 1e30))
      throw InputError(place, "a deviation of noise is from 0 to 1e30");
    const auto kept = trainer.bounds.find(name);
    notify(context, fmt::format("In each shadow, {} gets noise with σ = {:.3g}{}.", name, deviation,
                                kept == trainer.bounds.end()
                                    ? ""
                                    : fmt::format(", and is then kept from {:.4g} to {:.4g}",
                                                  kept->second.first, kept->second.second)));
  }

  ShadowPlan plan{
      &world,      std::move(trainer.learners), std::move(secrets), trainer.noise, trainer.bounds,
      request.seed};
  double work = 0;
  for (int turn = 0; turn < std::ssize(plan.learners); ++turn) {
    check_run(plan.run_of(turn));
    work += run_cost(plan.run_of(turn)).work / static_cast<double>(plan.learners.size());
  }
  const bool is_function = trainer.name == "function";
  const double affordable = is_function ? 0 : std::min<double>(kUsualWork / work, kUsualShadows);
  const int shadows = request.shadows.value_or(std::max({static_cast<int>(affordable), least, 24}));
  const auto backend = choose_backend(
      context, is_function ? Work() : Work{static_cast<std::size_t>(shadows), shadows * work});

  EnvCheckResult result{
      .env = world.name(), .trainer = trainer.name, .is_own_trainer = trainer.is_own};
  ShadowAttack attack(std::move(plan), policy, *backend, context, result);
  attack.attack_with(shadows);
  // A few slow shadows can show a leak, but could miss a faint one. The first look is so strict
  // that it adds next to no false alarms.
  const auto is_unclear = [](const CheckedParameter& own) {
    return own.shadows_p_value > kClearLeak;
  };
  if (!request.shadows && shadows < kUsualShadows &&
      std::ranges::all_of(result.parameters, is_unclear))
    attack.attack_with(std::min(4 * shadows, kUsualShadows));
  if (result.failed_shadows > 0) {
    notify(context,
           fmt::format("Warning: {} of {} shadows failed in training, and enter no figure.",
                       result.failed_shadows, result.shadows));
  }
  give_env_verdict(result);
  if (request.out) write_file(*request.out, env_check_page(result));
  return result;
}

Answer answer_of(const EnvCheckRequest& request, const EnvCheckResult& result) {
  Json fields = {{"env", result.env},
                 {"trainer", result.trainer},
                 {"own_trainer", result.is_own_trainer},
                 {"shadows", result.shadows},
                 {"failed_shadows", result.failed_shadows},
                 {"cached_shadows", result.cached_shadows},
                 {"shadow_return", json_number(result.shadow_return)},
                 {"random_return", json_number(result.random_return)},
                 {"p_value", result.p_value},
                 {"verdict", result.verdict}};
  if (request.out) fields["out"] = valid_text(*request.out);
  const std::string head = format_fields(fields);
  Json rows = Json::array();
  for (const CheckedParameter& own : result.parameters) {
    const std::string& name = own.range.name;
    rows.push_back({{"parameter", name},
                    {"truth", own.truth},
                    {"estimate", own.estimate},
                    {"low", json_number(own.interval_low)},
                    {"high", json_number(own.interval_high)},
                    {"explained", own.explained},
                    {"shadows_p_value", own.shadows_p_value},
                    {"policy_p_value", own.policy_p_value},
                    {"read_from", own.read_from}});
    for (const char* key : {"truth", "estimate", "explained"}) fields[key][name] = rows.back()[key];
    if (result.is_own_trainer) fields["interval"][name] = {own.interval_low, own.interval_high};
  }
  fields.update({{"parameters", rows}, {"summary", result.summary}});
  return {std::move(fields),
          head + "\n" + format_table(rows) + wrapped("\n" + result.summary + "\n")};
}

}  // namespace tacit
