#include "verbs/parameter_noise.h"

#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text_file.h"
#include "privacy/grid_noise.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/values.h"

namespace tacit {
namespace {

constexpr double kLargestParameter = 1e9;  // An int holds it.

const Method& method_without_noise(const EnvReleaseRequest& request) {
  if (request.method.empty()) throw InputError("release", "--env requires --method, such as ppo");
  const Method& method = find_named(control_methods(), request.method, "method", "--method");
  if (method.has_epsilon()) {
    throw InputError("--method " + request.method,
                     "its ε protects users, and this release protects parameters; use "
                     "actor-critic or ppo, or for users `tacit train`");
  }
  return method;
}

template <class Number>
double default_as(const WorldFacts& facts, const WorldFacts::Parameter& member) {
  Number number{};
  std::memcpy(&number, facts.defaults.bytes + member.offset, sizeof(number));
  return number;
}

void check_range(const ProtectedParameter& parameter, bool is_whole) {
  if (!parameter.range) {
    if (!is_whole) return;
    throw InputError("--protect " + parameter.name,
                     fmt::format("noise could make this whole number any other; give the ones that "
                                 "the world takes, as --ranges {}=LOW:HIGH",
                                 parameter.name));
  }
  const auto [low, high] = *parameter.range;
  const std::string place = fmt::format("--ranges {}={}:{}", parameter.name, low, high);
  if (!(low < high && low >= -kLargestParameter && high <= kLargestParameter))
    throw InputError(place, "the lower end goes first, and each is at most 1e9 in size");
  if (is_whole && (low != std::floor(low) || high != std::floor(high)))
    throw InputError(place, "this parameter is a whole number, and so are its ends");
}

}  // namespace

ParameterNoise::ParameterNoise(const EnvReleaseRequest& request, const Context& context)
    : world(request.env, {}, "--env", context),
      method_(method_without_noise(request)),
      settings_(StudyKind::kControl) {
  apply_overrides(settings_, as_assignments(request.settings));
  settle_discount(settings_, method_.learner, world.sizes().is_continuous);
  certificate = {begin_certificate(request.epsilon, settings_), world.name(), request.method};
  certificate.sigma = unit_sigma(certificate.epsilon, certificate.delta);
  if (request.protect.empty()) throw InputError("release", "--env requires --protect");
  for (const ProtectedParameter& parameter : request.protect) take_secret(parameter);
  apply_parameters({"release", {}, settings_, {}}, {&world, 1}, context);
  check_run(run_at({}, 0));

  std::vector<std::string> terms;
  for (const ProtectedParameter& parameter : certificate.parameters)
    terms.push_back(fmt::format("(change of {} / {})²", parameter.name, parameter.amount));
  certificate.privacy_unit = "parameters";
  certificate.sensitivity = 1;
  certificate.neighbours = fmt::format("worlds with {} ≤ 1", fmt::join(terms, " + "));
  certificate.public_parts =
      "the world's code, its other parameters and its tables, the ranges and the settings";
  certificate.mechanism = "parameter-noise";
  for (const auto& [key, value] : settings_.all().items()) {
    if (key == "discount" || key.starts_with(learner_of(method_).settings))
      certificate.settings.push_back({key, as_value(value)});
  }
}

void ParameterNoise::take_secret(ProtectedParameter parameter) {
  using Type = WorldFacts::Parameter::Type;
  const std::string place =
      fmt::format("--protect {}={}", valid_text(parameter.name), parameter.amount);
  const std::vector<std::string>& names = world.parameters();
  const auto found = std::ranges::find(names, parameter.name);
  if (found == names.end()) {
    throw InputError(place, names.empty()
                                ? "TACIT_ENVIRONMENT names no parameter"
                                : unknown("parameter", valid_text(parameter.name), names));
  }
  if (std::ranges::count(certificate.parameters, parameter.name, &ProtectedParameter::name) > 0)
    throw InputError(place, "this parameter is named twice");
  if (!(parameter.amount >= 1e-30 && parameter.amount <= kLargestParameter))
    throw InputError(place, "an amount is from 1e-30 to 1e9");
  const WorldFacts& facts = world.facts();
  const WorldFacts::Parameter& member = facts.parameters[found - names.begin()];
  if (member.type == Type::kBool || member.type == Type::kTable)
    throw InputError(place, "only a number can take noise, and this is a bool or a table");
  Secret secret{{},
                member.type == Type::kFloat    ? default_as<float>(facts, member)
                : member.type == Type::kDouble ? default_as<double>(facts, member)
                                               : default_as<int>(facts, member),
                member.type == Type::kInt};
  if (secret.is_whole && parameter.amount < 1)
    throw InputError(place, "this parameter is a whole number, so an amount below 1 hides nothing");
  check_range(parameter, secret.is_whole);
  // A built-in world's default is public, and none of its parameters makes sense below 0.
  if (!parameter.range && world.code() == nullptr) {
    const double least = std::min(secret.fallback, certificate.sigma * parameter.amount) / 10;
    parameter.range = {to_double(rounded(least)), kLargestParameter};
  }
  if (const std::string key = "env." + parameter.name; settings_.all().contains(key)) {
    if (!settings_.at(key).is_number()) throw InputError("--set " + key, "it takes a number");
    secret.given = settings_.real(key);
    settings_.erase_parameter(key);
  }
  secrets_.push_back(secret);
  certificate.parameters.push_back(std::move(parameter));
}

// Bounds come after the noise, so they cost no ε. Drawing again until a value fits would.
std::vector<double> ParameterNoise::with_noise(std::vector<double> values,
                                               SecretNoise& noise) const {
  std::vector<double> amounts;
  for (const ProtectedParameter& parameter : certificate.parameters)
    amounts.push_back(parameter.amount);
  values = with_secret_noise(std::move(values), amounts, certificate.sigma, noise);
  const Domain any = find_setting(StudyKind::kControl, "env.NAME", "--protect").domain;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = certificate.parameters[i].range.value_or(std::pair(any.low, any.high));
    values[i] = std::clamp(values[i], low, high);
  }
  return values;
}

ControlRun ParameterNoise::run_at(std::span<const double> values, std::int64_t seed) const {
  const auto settings = std::make_shared<Settings>(settings_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = certificate.parameters[i].name;
    settings->set("env." + name, secrets_[i].is_whole ? std::round(values[i]) : values[i], name);
  }
  return {&world, &method_, settings, HUGE_VAL, seed};
}

ControlRun ParameterNoise::noisy_run(SecretNoise& noise) const {
  std::vector<double> values;
  for (const Secret& secret : secrets_) values.push_back(secret.given.value_or(secret.fallback));
  const std::vector<double> noisy = with_noise(std::move(values), noise);
  return run_at(noisy, static_cast<std::int64_t>(noise.word()));
}

Json as_json(const EnvCertificate& certificate) {
  Json json = as_json(static_cast<const Certificate&>(certificate));
  json.update({{"env", certificate.env}, {"method", certificate.method}});
  for (const ProtectedParameter& parameter : certificate.parameters) {
    json["protected"][parameter.name] = parameter.amount;
    json["noise"][parameter.name] = certificate.sigma * parameter.amount;
    if (parameter.range) json["ranges"][parameter.name] = *parameter.range;
  }
  for (const Override& setting : certificate.settings)
    json["settings"][setting.key] = as_json(setting.value);
  return json;
}

}  // namespace tacit
