#include "python/bindings/net_policy.h"

namespace tacit::python {
namespace {

nb::tuple batch_to_python(const ObservationBatch& batch) {
  return nb::make_tuple(to_python(Json(batch.columns)), to_array(batch.numbers),
                        to_python(Json(batch.names)), to_array(batch.codes));
}

PolicyReply reply_from_python(nb::handle reply) {
  return {from_array<double>(reply[0]),
          from_python(reply[1], "policy").get<std::vector<std::string>>()};
}

PolicyFunction function_of(nb::handle ask, bool gives_logits, nb::handle ask_shadow, Call& call) {
  PolicyFunction function{
      [&call, ask](const ObservationBatch& batch) {
        PolicyReply reply;
        call.ask([&] { reply = reply_from_python(ask(batch_to_python(batch))); });
        return reply;
      },
      gives_logits};
  if (ask_shadow.is_none()) return function;
  function.ask_shadow = [&call, ask_shadow](const ParameterValues& parameters, std::int64_t seed,
                                            const ObservationBatch& batch) {
    PolicyReply reply;
    call.ask([&] {
      reply =
          reply_from_python(ask_shadow(to_python(Json(parameters)), seed, batch_to_python(batch)));
    });
    return reply;
  };
  return function;
}

}  // namespace

std::optional<NetPolicy> net_policy_of(nb::handle given, Call& call) {
  const auto text_at = [&](int place) {
    return typed<std::string>(from_python(given[place], "--policy"), "--policy");
  };
  const std::string kind = text_at(0);
  if (kind == "file") return text_at(1);
  if (kind == "function") {
    const nb::object ask = given[1];
    const nb::object ask_shadow = given[3];
    return function_of(ask, nb::cast<bool>(given[2]), ask_shadow, call);
  }
  if (kind != "weights") return std::nullopt;
  PolicyWeights weights{{}, text_at(2)};
  for (const nb::handle layer : given[1])
    weights.layers.push_back({from_array<float>(layer[0]), from_array<float>(layer[1])});
  return weights;
}

}  // namespace tacit::python
