// The verbs that work on one world, or on one pair of files.
#include "python/bindings/bindings.h"
#include "python/bindings/tables.h"
#include "verbs/answers/names.h"
#include "verbs/json_forms.h"

namespace tacit::python {
namespace {

std::optional<std::int64_t> seed_if_given(const Arguments& given) {
  return given.has("seed") ? std::optional(given.seed()) : std::nullopt;
}

nb::object train_verb(const Arguments& given, Call& call) {
  const TrainRequest request{given.world(),    given.get<std::string>("method"),
                             given.epsilon(),  seed_if_given(given),
                             given.settings(), given.maybe<std::string>("out")};
  const TrainResult result =
      call.run([&](const Context& context) { return train(request, context); });
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
  const nb::dict extras;
  extras["policy"] = to_array(result.policy);
  if (!result.q_values.empty()) extras["q_values"] = to_array(result.q_values);
  return reply(answer_of(request, result), extras);
}

nb::object train_env_verb(const Arguments& given, Call& call) {
  const ControlRequest request{given.get<std::string>("env"),
                               given.get<std::string>("method"),
                               given.epsilon(),
                               seed_if_given(given),
                               given.settings(),
                               given.maybe<std::string>("out")};
  const ControlResult result =
      call.run([&](const Context& context) { return train_control(request, context); });
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
  const nb::dict extras;
  extras["layers"] = layers_to_python(result.layers);
  extras["activation"] = to_python(result.activation);
  return reply(answer_of(request, result), extras);
}

nb::object check_verb(const Arguments& given, Call& call) {
  CheckRequest request{given.world(),
                       policy_of(given.object("policy")),
                       given.get<int>("decoys"),
                       given.list<std::string>("attacks"),
                       given.maybe<std::string>("out"),
                       given.settings()};
  const Json ranges = given.mapping("ranges");
  for (const auto& [name, ends] : ranges.items()) {
    const std::string place = "--ranges " + name;
    if (!ends.is_array() || ends.size() != 2) throw InputError(place, "write (LOW, HIGH)");
    request.ranges.push_back({name, typed<double>(ends[0], place), typed<double>(ends[1], place)});
  }
  return reply(answer_of(
      request, call.run([&](const Context& context) { return check(request, context); })));
}

nb::object attack_verb(const Arguments& given, Call& call) {
  const AttackRequest request{given.world(), policy_of(given.object("policy")),
                              given.maybe<std::string>("attack"), given.settings(),
                              given.get<bool>("force")};
  return reply(answer_of(
      request, call.run([&](const Context& context) { return attack(request, context); })));
}

nb::object hide_verb(const Arguments& given, Call& call) {
  const HideRequest request{given.world(),
                            policy_of(given.object("reference")),
                            given.maybe<double>("lambda"),
                            given.maybe<double>("budget"),
                            given.list<int>("steps"),
                            given.maybe<std::string>("out"),
                            given.settings()};
  if (!request.lambda && !request.budget)
    return reply(answer_of(request, call.run([&](const Context& context) {
      return hiding_frontier(request, context);
    })));
  const HideResult result =
      call.run([&](const Context& context) { return hide(request, context); });
  const nb::dict extras;
  extras["policy"] = to_array(result.probabilities);
  return reply(answer_of(request, result), extras);
}

double required_epsilon(const Arguments& given) {
  if (!given.has("epsilon")) throw InputError("release", "--epsilon is required");
  return *given.epsilon();
}

ReleaseRequest release_request(const Arguments& given) {
  const Json protect = given.mapping("protect");
  if (!given.has("sensitivity") && protect.empty())
    throw InputError("release", "--sensitivity is required, or --protect, or --logs");
  ReleaseRequest request{given.world(), required_epsilon(given),
                         given.maybe<double>("sensitivity").value_or(0),
                         given.maybe<std::string>("out"), given.settings()};
  for (const auto& [name, amount] : protect.items())
    request.protect.push_back({name, typed<double>(amount, "--protect " + name)});
  return request;
}

nb::object release_verb(const Arguments& given, Call& call) {
  const ReleaseRequest request = release_request(given);
  const ReleaseResult result =
      call.run([&](const Context& context) { return release(request, context); });
  const nb::dict extras;
  extras["policy"] = to_array(result.policy);
  extras["certificate"] = to_python(as_json(result.certificate));
  return reply(answer_of(request, result), extras);
}

nb::object preview_verb(const Arguments& given, Call& call) {
  const ReleaseRequest request = release_request(given);
  return reply(answer_of(
      call.run([&](const Context& context) { return preview_release(request, context); })));
}

nb::object release_logs_verb(const Arguments& given, Call& call) {
  auto table = table_of(given.object("logs"));
  const LogReleaseRequest request{
      table ? LogInput(std::move(*table)) : given.get<std::string>("logs"),
      required_epsilon(given),
      given.maybe<double>("reward_step"),
      given.maybe<std::string>("out"),
      given.settings(),
      given.maybe<std::string>("user")};
  const LogReleaseResult result =
      call.run([&](const Context& context) { return release_from_logs(request, context); });
  const nb::dict policy;
  for (std::size_t i = 0; i < result.states.size(); ++i)
    policy[to_python(json_name(result.states[i]))] = to_python(json_name(result.actions[i]));
  const nb::dict extras;
  extras["policy"] = policy;
  extras["certificate"] = to_python(as_json(result.certificate));
  return reply(answer_of(request, result), extras);
}

// A file, a table, or a tuple of the variables' names and an array per episode.
TrajectoryInput trajectories_of(const Arguments& given, const char* name) {
  const nb::object input = given.object(name);
  if (auto table = table_of(input)) return std::move(*table);
  if (!nb::isinstance<nb::tuple>(input)) return given.get<std::string>(name);
  EpisodeArrays arrays{from_python(input[0], name).get<std::vector<std::string>>(), {}};
  for (const nb::handle episode : input[1]) arrays.episodes.push_back(from_array<double>(episode));
  return arrays;
}

nb::object eavesdrop_verb(const Arguments& given, Call& call) {
  const EavesdropRequest request{trajectories_of(given, "reference"),
                                 trajectories_of(given, "observed"),
                                 given.seed(),
                                 given.list<std::string>("columns"),
                                 given.maybe<std::string>("group"),
                                 given.maybe<double>("period"),
                                 given.renames()};
  return reply(
      answer_of(call.run([&](const Context& context) { return eavesdrop(request, context); })));
}

nb::object account_verb(const Arguments& given, Call& call) {
  const AccountRequest request{
      given.get<double>("sample_rate"), given.get<int>("steps"),
      given.get<double>("delta"),       given.maybe<double>("sigma"),
      given.maybe<double>("epsilon"),   given.get<std::string>("accountant")};
  return reply(answer_of(
      request, call.run([&](const Context& context) { return account(request, context); })));
}

nb::object info_verb(const Arguments& given, Call& call) {
  if (given.get<bool>("of_settings")) return reply(settings_answer(list_settings()));
  return reply(answer_of(call.run([](const Context& /*context*/) { return info(); })));
}

}  // namespace

void bind_verbs(nb::module_& module) {
  bind_verb(module, "train", train_verb);
  bind_verb(module, "train_env", train_env_verb);
  bind_verb(module, "check", check_verb);
  bind_verb(module, "attack", attack_verb);
  bind_verb(module, "hide", hide_verb);
  bind_verb(module, "release", release_verb);
  bind_verb(module, "preview_release", preview_verb);
  bind_verb(module, "release_logs", release_logs_verb);
  bind_verb(module, "eavesdrop", eavesdrop_verb);
  bind_verb(module, "account", account_verb);
  module.def("gaussian_noise", [](const nb::dict& arguments) {
    const Arguments given(arguments);
    return gaussian_noise(given.get<double>("epsilon"), given.get<double>("delta"),
                          given.get<double>("sensitivity"));
  });
  module.def("find_column",
             [](const nb::dict& arguments) { return find_column(Arguments(arguments)); });
  bind_verb(module, "info", info_verb);
}

}  // namespace tacit::python
