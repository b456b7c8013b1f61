#include "verbs/release_env.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/stop_scope.h"
#include "host/base/text_file.h"
#include "host/data/release_folder.h"
#include "host/studies/control/runs.h"
#include "verbs/backend.h"
#include "verbs/copied_default.h"
#include "verbs/layout.h"
#include "verbs/parameter_noise.h"
#include "verbs/values.h"
#include "verbs/weights_file.h"

namespace tacit {
namespace {

void refuse_copied_secrets(const ParameterNoise& mechanism, const std::string& env) {
  for (const auto& [path, source] : mechanism.world.files()) {
    for (std::size_t i = 0; i < mechanism.certificate.parameters.size(); ++i) {
      const std::string& name = mechanism.certificate.parameters[i].name;
      const auto copy = mechanism.set_value(i) ? std::nullopt : copy_of_default(source, name);
      if (!copy) continue;
      throw InputError(valid_text(env),
                       fmt::format("the secret is the default of {0}, and {1} shares it, where "
                                   "noise would not reach. Put a public number in the file, and "
                                   "give the secret with --set env.{0}=NUMBER",
                                   name, *copy));
    }
  }
}

// All of it follows from the request, without the true values.
void describe_protection(const ParameterNoise& mechanism, const Context& context) {
  const EnvCertificate& certificate = mechanism.certificate;
  std::vector<std::string> changes;
  std::string details;
  for (std::size_t i = 0; i < certificate.parameters.size(); ++i) {
    const auto& [name, amount, range, public_value] = certificate.parameters[i];
    changes.push_back(fmt::format("of {} by {:g}", name, amount));
    details += fmt::format(
        "{} gets noise with σ = {:.3g}, and {}.\n", name, certificate.sigma * amount,
        range ? fmt::format("is then kept from {:.4g} to {:.4g}", range->first, range->second)
              : "may then be any number, since --ranges does not bound it");
    if (mechanism.set_value(i)) continue;
    notify(context,
           mechanism.world.code() == nullptr
               ? fmt::format("Warning: {0} has its built-in value, which is no secret. Give yours "
                             "with --set env.{0}=NUMBER.",
                             name)
               : fmt::format("The secret is the file's default for {0}. ε does not cover a copy of "
                             "it in another member or constant, so it is safer to keep the file "
                             "public, and give the secret with --set env.{0}=NUMBER.",
                             name));
  }
  const double count = std::ssize(changes);
  notify(context,
         fmt::format("ε = {:g} covers a change {}{}. All else of the world counts as public, and "
                     "the policy may give it away.\n{}To see the cost beforehand, run this command "
                     "on public values, with --preview in place of --out.\nReleases add up: each "
                     "one of these parameters spends its ε and δ again, and so does one that you "
                     "look at and discard.",
                     certificate.epsilon, fmt::join(changes, ", or "),
                     count == 1 ? ""
                                : fmt::format(", or of all at once by {:.2f} times as much",
                                              std::floor(100 / std::sqrt(count)) / 100),
                     details));
}

std::string listed_values(const NamedNumbers& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{} = {:.4g}", name, value));
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

EnvReleaseResult release_in_env(const EnvReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.out) require_room_for_release(*request.out);
  const ParameterNoise mechanism(request, context);
  refuse_copied_secrets(mechanism, request.env);
  const auto backend = choose_backend(context);
  describe_protection(mechanism, context);
  compile_ahead(mechanism.run_at({}, 0), *backend, context);

  // From here on, only the noisy world is read.
  SecretNoise noise;
  const ControlRun run = mechanism.noisy_run(noise);
  EnvReleaseResult result{mechanism.certificate};
  EnvCertificate& certificate = result.certificate;
  for (const ProtectedParameter& parameter : certificate.parameters)
    result.noisy_parameters.emplace_back(parameter.name,
                                         run.settings->real("env." + parameter.name));
  Progress progress(context, "train", 1, 1);
  const ControlOutcome outcome =
      run_control({&run, 1}, *backend, [&](double done) { progress.advance(done); }).front();
  if (!outcome.is_ok()) {
    throw InputError(
        "--protect",
        fmt::format(
            "in the noisy world, with {}, {}. Nothing is released, and ε is spent. Keep "
            "the noisy values where the world works, with --ranges NAME=LOW:HIGH",
            listed_values(result.noisy_parameters),
            outcome.fault ? run.world->explain(outcome.fault).what() : "training diverged"));
  }
  result.noisy_return = outcome.games.reward;
  result.noisy_random_return = outcome.random_return;
  result.layers = layers_of(outcome.policy);
  const Json about = {
      {"env", certificate.env}, {"method", request.method}, {"certificate", as_json(certificate)}};
  result.metadata = weights_metadata(outcome.policy, about).dump();
  const std::string weights = weights_bytes(outcome.policy, about);
  certificate.policy_crc32 = policy_checksum(weights);
  if (request.out) write_release(*request.out, as_json(certificate), weights, kPolicyWeights);
  return result;
}

namespace {

Json object_of_numbers(const NamedNumbers& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = value;
  return object;
}

Answer answer_of(const EnvReleaseRequest& request, const EnvReleaseResult& result) {
  const Json certificate = as_json(result.certificate);
  Json fields = certificate;
  if (request.out) fields["out"] = valid_text(*request.out);
  Json shown = fields;
  for (const char* key : {"protected", "noise", "ranges", "settings"}) shown.erase(key);
  const std::string summary = fmt::format(
      "The policy was trained with {}. It returns {:.4g} in that noisy world, where random play "
      "returns {:.4g}. ε covers these figures, and would not cover a return in the true world.",
      listed_values(result.noisy_parameters), result.noisy_return, result.noisy_random_return);
  fields.update({{"noisy_parameters", object_of_numbers(result.noisy_parameters)},
                 {"noisy_return", result.noisy_return},
                 {"noisy_random_return", json_number(result.noisy_random_return)},
                 {"summary", summary}});
  return {std::move(fields),
          format_fields(shown) + "\n" + wrapped(summary + "\n"),
          {{"certificate", certificate},
           {"weights", result.layers},
           {"metadata", parse_json(result.metadata)}}};
}

Answer answer_of(const EnvReleasePreview& preview) {
  Json fields = {{"sigma", preview.sigma},
                 {"releases", preview.releases},
                 {"failed_releases", preview.failed_releases},
                 {"return", json_number(preview.mean_return)},
                 {"return_low", json_number(preview.low_return)},
                 {"return_high", json_number(preview.high_return)},
                 {"public_return", json_number(preview.public_return)},
                 {"unprotected_return", json_number(preview.unprotected_return)},
                 {"random_return", json_number(preview.random_return)}};
  const std::string text = format_fields(fields) + "\n" + wrapped(preview.summary + "\n");
  fields.update({{"standard_error", json_number(preview.standard_error)},
                 {"public_values", object_of_numbers(preview.public_values)},
                 {"summary", preview.summary}});
  return {std::move(fields), text};
}

std::vector<ProtectedParameter> protected_in(const Arguments& given) {
  std::vector<ProtectedParameter> all;
  for (const auto& [name, amount] : given.value("protect").items())
    all.push_back({name, typed<double>(amount, "--protect " + name)});
  const auto named = [&](const std::string& name, const std::string& place) -> ProtectedParameter& {
    const auto found = std::ranges::find(all, name, &ProtectedParameter::name);
    if (found == all.end()) throw InputError(place, "--protect does not name this parameter");
    return *found;
  };
  for (const auto& [name, value] : given.value("public").items())
    named(name, "--public " + name).public_value = typed<double>(value, "--public " + name);
  for (const auto& [name, range] : given.value("ranges").items()) {
    const std::string place = "--ranges " + name;
    const Json ends = range.is_string() ? parse_values(to_text(range), ':') : range;
    if (!ends.is_array() || ends.size() != 2)
      throw InputError(place, range.is_string() ? "write NAME=LOW:HIGH" : "write (LOW, HIGH)");
    named(name, place).range = {typed<double>(ends[0], place), typed<double>(ends[1], place)};
  }
  return all;
}

}  // namespace

Answer run_env_release(Arguments& given, const Context& context) {
  auto request = given.request<EnvReleaseRequest>(context);
  request.protect = protected_in(given);
  return given.has("preview") ? answer_of(preview_release_in_env(request, context))
                              : answer_of(request, release_in_env(request, context));
}

}  // namespace tacit
