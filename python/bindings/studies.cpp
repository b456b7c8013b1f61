// The verbs that make many runs, where a trainer of the user's may take part, and their reports.
#include "host/base/error.h"
#include "python/bindings/bindings.h"
#include "verbs/values.h"

namespace tacit::python {
namespace {

// Jobs that share a world share its object, so that it is pickled once for a batch of them.
nb::list jobs_to_python(const std::vector<TrainerJob>& jobs) {
  std::map<const World::Contents*, nb::object> worlds;
  nb::list all;
  for (const auto& [world, seed, epsilon, delta, sensitivity] : jobs) {
    nb::object& object = worlds[&world.contents()];
    if (!object.is_valid()) object = nb::cast(world, nb::rv_policy::copy);
    all.append(nb::make_tuple(object, seed, epsilon, delta, sensitivity));
  }
  return all;
}

// The package's `start` takes the jobs, and its `next` then gives each one's policy or None. Both
// outlive the call.
Trainer trainer_of(nb::handle described, Call& call) {
  const Arguments given(described);
  const auto train = [&call, start = nb::handle(given.object("start")),
                      next = nb::handle(given.object("next"))](const std::vector<TrainerJob>& jobs,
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
  return {given.get<std::string>("name"),         train,
          given.get<std::string>("privacy_unit"), given.get<bool>("takes_epsilon"),
          given.get<std::string>("description"),  given.get<std::string>("version")};
}

PairRequest pair_request(const Arguments& given) {
  return {given.world(), given.maybe<double>("distance"), given.maybe<std::string>("write_pair"),
          given.settings(), given.get<bool>("magnify")};
}

nb::object pair_verb(const Arguments& given, Call& call) {
  const PairRequest request = pair_request(given);
  return reply(answer_of(request, call.run([&](const Context& context) {
    return neighbouring_rewards(request, context);
  })));
}

nb::object audit_verb(const Arguments& given, Call& call) {
  if (given.has("trainer")) {
    const TrainerAuditRequest request{
        pair_request(given), trainer_of(given.object("trainer"), call),
        given.epsilon(),     given.get<int>("trials"),
        given.seed(),        given.get<bool>("gaussian")};
    return reply(answer_of(request, call.run([&](const Context& context) {
      return audit_trainer(request, context);
    })));
  }
  const AuditRequest request{
      pair_request(given),      given.get<std::string>("method"), given.epsilon(),
      given.get<int>("trials"), given.get<double>("noise_scale"), given.seed()};
  return reply(answer_of(
      request, call.run([&](const Context& context) { return audit(request, context); })));
}

PolicySet policy_set(const Arguments& given, const char* name) {
  if (!nb::isinstance<nb::list>(given.object(name))) return given.get<std::string>(name);
  std::vector<PolicyInput> policies;
  for (const nb::handle policy : given.object(name)) policies.push_back(policy_of(policy));
  return policies;
}

nb::object audit_policies_verb(const Arguments& given, Call& call) {
  const PolicyAuditRequest request{given.world(),
                                   {policy_set(given, "first"), policy_set(given, "second")},
                                   given.epsilon(),
                                   given.settings(),
                                   given.get<bool>("gaussian")};
  return reply(answer_of(
      request, call.run([&](const Context& context) { return audit_policies(request, context); })));
}

SweepRequest sweep_request(const Arguments& given, Call& call) {
  SweepRequest request{given.get<std::string>("study"),
                       given.maybe<std::string>("out").value_or(""),
                       given.settings(),
                       {},
                       given.maybe<bool>("mix_builds").value_or(false)};
  request.force = given.maybe<bool>("force").value_or(false);
  if (given.has("shard")) {
    const std::vector<double> shard = given.list<double>("shard");
    if (shard.size() != 2) throw InputError("--shard", "write (I, N) for part I of N");
    request.shard =
        checked_shard(shard[0], shard[1], "--shard " + to_text(shard[0]) + "/" + to_text(shard[1]));
  }
  for (const nb::handle world : given.object("worlds"))
    request.worlds.push_back(nb::cast<World>(world));
  for (const nb::handle trainer : given.object("trainers"))
    request.trainers.push_back(trainer_of(trainer, call));
  return request;
}

nb::object sweep_verb(const Arguments& given, Call& call) {
  const SweepRequest request = sweep_request(given, call);
  return reply(
      answer_of(call.run([&](const Context& context) { return sweep(request, context); })));
}

nb::object dry_run_verb(const Arguments& given, Call& call) {
  const SweepRequest request = sweep_request(given, call);
  return reply(
      answer_of(call.run([&](const Context& context) { return dry_run(request, context); })));
}

nb::object merge_verb(const Arguments& given, Call& call) {
  const MergeRequest request{given.list<std::string>("shards"), given.get<std::string>("out"),
                             given.get<bool>("mix_builds")};
  return reply(
      answer_of(call.run([&](const Context& context) { return merge(request, context); })));
}

nb::object demo_verb(const Arguments& given, Call& call) {
  const DemoRequest request{given.get<std::string>("out"), given.get<bool>("mix_builds")};
  return reply(answer_of(call.run([&](const Context& context) { return demo(request, context); })));
}

nb::object report_verb(const Arguments& given, Call& call) {
  const auto average = given.get<std::string>("average");
  if (average != "mean" && average != "iqm")
    throw InputError("--average", unknown("average", average, {"mean", "iqm"}));
  ReportRequest request{given.list<std::string>("folders"),
                        given.maybe<std::string>("out"),
                        average == "iqm" ? Average::kInterquartileMean : Average::kMean,
                        {},
                        given.maybe<std::string>("compare"),
                        given.renames()};
  if (given.has("x") || given.has("y") || given.has("by"))
    request.plot = CustomPlot{given.get<std::string>("x"), given.get<std::string>("y"),
                              given.maybe<std::string>("by").value_or("")};
  return reply(
      answer_of(call.run([&](const Context& context) { return report(request, context); })));
}

}  // namespace

void bind_studies(nb::module_& module) {
  bind_verb(module, "neighbouring_rewards", pair_verb);
  bind_verb(module, "audit", audit_verb);
  bind_verb(module, "audit_policies", audit_policies_verb);
  bind_verb(module, "sweep", sweep_verb);
  bind_verb(module, "dry_run", dry_run_verb);
  bind_verb(module, "merge", merge_verb);
  bind_verb(module, "demo", demo_verb);
  bind_verb(module, "report", report_verb);
}

}  // namespace tacit::python
