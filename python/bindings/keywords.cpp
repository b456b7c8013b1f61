#include "python/bindings/keywords.h"

#include <algorithm>

#include "host/sweep/settings/scored_jobs.h"
#include "python/bindings/call.h"
#include "python/bindings/net_policy.h"
#include "python/bindings/tables.h"
#include "verbs/values.h"

namespace tacit::python {
namespace {

// From a tuple of its kind and its file, table or arrays.
PolicyInput policy_of(nb::handle given) {
  const auto kind = typed<std::string>(from_python(given[0], "policy"), "policy");
  const nb::object first = given[1];
  if (auto table = table_of(first)) {
    using enum PolicyTable::Kind;
    return PolicyTable{std::move(*table), kind == "logits"         ? kLogits
                                          : kind == "q_values"     ? kQValues
                                          : kind == "trajectories" ? kTrajectories
                                                                   : kPolicy};
  }
  if (nb::isinstance<nb::str>(first)) {
    const std::string flag = kind == "q_values" ? "--q-values" : "--" + kind;
    return typed<PolicyInput>(from_python(first, flag), flag);
  }
  if (kind == "actions") return Actions{from_array<int>(first)};
  if (kind == "trajectories")
    return WatchedSteps{from_array<int>(first), from_array<int>(given[2])};
  if (kind == "logits") return Logits{from_array<double>(first)};
  if (kind == "q_values") return QValues{from_array<double>(first)};
  return Probabilities{from_array<double>(first)};
}

// From a folder, or a list of policies.
PolicySet policy_set_of(nb::handle given) {
  if (!nb::isinstance<nb::list>(given))
    return typed<std::string>(from_python(given, "--policies"), "--policies");
  std::vector<PolicyInput> policies;
  for (const nb::handle policy : given) policies.push_back(policy_of(policy));
  return policies;
}

// From a table, or a tuple of the variables' names and an array per episode. Empty for a file.
std::any rows_of(nb::handle given, const std::string& place) {
  if (auto table = table_of(given)) return std::move(*table);
  if (!nb::isinstance<nb::tuple>(given)) return {};
  EpisodeArrays arrays{from_python(given[0], place).get<std::vector<std::string>>(), {}};
  for (const nb::handle episode : given[1]) arrays.episodes.push_back(from_array<double>(episode));
  return arrays;
}

// From a list of mappings.
Overrides settings_of(nb::handle given) {
  Overrides all;
  for (const nb::handle mapping : given) {
    const Json settings = from_python(mapping, "settings");
    if (!settings.is_object()) refuse_value(settings, "settings", "a mapping from keys to values");
    add_settings(all, "", settings, "--set ");
  }
  return all;
}

// Jobs that share a world share its object, so that it is pickled once for a batch of them.
nb::list jobs_to_python(const std::vector<TrainerJob>& jobs) {
  std::map<const World::Contents*, nb::object> worlds;
  nb::list all;
  for (const auto& [world, seed, epsilon, delta, sensitivity, arguments] : jobs) {
    nb::object& object = worlds[&world.contents()];
    if (!object.is_valid()) object = nb::cast(world, nb::rv_policy::copy);
    Json job = {{"seed", seed},
                {"epsilon", epsilon},
                {"delta", delta},
                {"sensitivity", sensitivity},
                {"arguments", Json::object()}};
    for (const Override& argument : arguments)
      job["arguments"][argument.key] = as_json(argument.value);
    all.append(nb::make_tuple(object, to_python(job)));
  }
  return all;
}

// None in a control study.
nb::object log_to_python(const ScoredJobs& jobs) {
  if (jobs.log.is_null()) return nb::none();
  nb::list learners;
  for (const std::vector<std::uint32_t>& users : jobs.learners) learners.append(to_array(users));
  const nb::object log = to_python(jobs.log);
  log["cells"] = to_array(jobs.cells);
  log["rows_of_users"] = to_array(jobs.rows_of_users);
  log["scorers"] = to_array(jobs.scorers);
  return nb::make_tuple(log, learners);
}

// The package's `start` takes the jobs, and its `next` then gives each one's policy or None. After
// `start_scored` it gives each one's score. All three outlive the call.
Trainer trainer_of(nb::handle described, Call& call) {
  const Keywords given(described);
  const nb::handle start = given.object("start");
  const nb::handle start_scored = given.object("start_scored");
  const nb::handle next = given.object("next");
  const auto train = [&call, start, next](const std::vector<TrainerJob>& jobs,
                                          const DeliverPolicy& deliver) {
    call.ask([&] { start(jobs_to_python(jobs)); });
    for (std::size_t left = jobs.size(); left > 0; --left) {
      std::optional<PolicyInput> policy;
      call.ask([&] {
        if (const nb::object trained = next(); !trained.is_none()) policy = policy_of(trained);
      });
      deliver(policy);
    }
  };
  const auto train_and_score = [&call, start_scored, next](
                                   const ScoredJobs& jobs,
                                   const std::function<void(const TrainerScore&)>& deliver) {
    call.ask([&] { start_scored(to_python(jobs.jobs), log_to_python(jobs)); });
    for (std::size_t left = jobs.jobs.size(); left > 0; --left) {
      TrainerScore score;
      call.ask([&] { score.fields = from_python(next(), "trainer"); });
      deliver(score);
    }
  };
  return {given.get<std::string>("name"),
          train,
          given.get<std::string>("privacy_unit"),
          given.get<bool>("takes_epsilon"),
          given.get<std::string>("description"),
          given.get<std::string>("version"),
          given.json("keywords").get<std::vector<std::string>>(),
          given.get<bool>("takes_any_keyword"),
          train_and_score};
}

template <class Convert>
auto each_of(nb::handle given, Convert convert) {
  std::vector<decltype(convert(given))> all;
  for (const nb::handle item : given) all.push_back(convert(item));
  return all;
}

// Empty where the option takes a plain value.
std::any object_for(const Option& option, nb::handle given, Call* call) {
  const auto as_world = [](nb::handle world) { return nb::cast<World>(world); };
  const auto as_trainer = [&](nb::handle trainer) { return trainer_of(trainer, *call); };
  switch (option.takes) {
    using enum Takes;
    case kSettings:
      return settings_of(given);
    case kPolicy:
      if (auto net = net_policy_of(given, *call)) return std::move(*net);
      return policy_of(given);
    case kPolicySets:
      return std::array{policy_set_of(given[0]), policy_set_of(given[1])};
    case kRows:
      return rows_of(given, option.name);
    case kWorld:
      return as_world(given);
    case kWorlds:
      return each_of(given, as_world);
    case kTrainer:
      return as_trainer(given);
    case kTrainers:
      return each_of(given, as_trainer);
    default:
      return {};
  }
}

Options options_of_settings() {
  Options options = {world_options(), delta_option()};
  std::erase_if(options, [](const Option& option) {
    return option.setting.empty() && option.takes != Takes::kSettings;
  });
  return options;
}

}  // namespace

Arguments Keywords::for_options(const Options& options, Call* call) const {
  Arguments arguments(options);
  for (const Option& option : options) {
    std::string keyword = option.name;
    std::replace(keyword.begin(), keyword.end(), '-', '_');
    const nb::object given = object(keyword);
    if (given.is_none()) continue;
    Argument argument{option.flag(), {}, {}, object_for(option, given, call)};
    if (!argument.object.has_value()) {
      argument.value = from_python(given, argument.flag);
      argument.text = written_as(argument.value);
    }
    arguments.add(option.name, std::move(argument));
  }
  return arguments;
}

Overrides Keywords::settings() const {
  static const Options options = options_of_settings();
  return for_options(options).settings();
}

}  // namespace tacit::python
