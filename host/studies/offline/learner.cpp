#include "host/studies/offline/learner.h"

namespace tacit {

LogSettings log_settings_of(const Settings& settings) {
  LogSettings own{.width = settings.integer("fit.width"),
                  .plan_steps = settings.integer("plan.steps"),
                  .plan_length = settings.integer("plan.length"),
                  .plan_hidden = settings.widths("plan.hidden"),
                  .plan_rate = settings.real("plan.rate"),
                  .caution = settings.real("plan.caution")};
  if (!settings.is("fit.steps", "auto")) own.steps = settings.integer("fit.steps");
  if (!settings.is("fit.batch", "auto")) own.batch = settings.integer("fit.batch");
  if (!settings.is("fit.rate", "auto")) own.rate = settings.real("fit.rate");
  if (!settings.is("discount", "auto")) own.discount = settings.real("discount");
  return own;
}

PlainNet plain_net_of(const LogPolicy& policy, const LogScales& scales) {
  PlainNet plain{policy.net, policy.parameters};
  if (scales.actions.front().name) return plain;
  plain.head = HeadKind::kGaussian;
  plain.log_deviations = policy.log_deviations;
  plain.log_deviations.resize(scales.actions.size());
  for (const ScaledInput& action : scales.actions) {
    plain.box.low.push_back(static_cast<float>(action.centre - action.scale));
    plain.box.high.push_back(static_cast<float>(action.centre + action.scale));
  }
  return plain;
}

Json describe_inputs(const NamedLog& named, const LogScales& scales) {
  const auto name_of = [&](const ScaledInput& input) {
    return std::string(named.log.names[*input.name]);
  };
  Json inputs = Json::array();
  for (const ScaledInput& input : scales.features) {
    Json& own = inputs.emplace_back(Json{{"column", named.columns[input.column]}});
    own.update(input.name ? Json{{"name", name_of(input)}}
                          : Json{{"centre", input.centre}, {"scale", input.scale}});
  }
  Json described = {{"features",
                     {{"columns", named.columns},
                      {"limit", PackedLog::feature_limit(named.log.layout)},
                      {"inputs", inputs}}}};
  for (const ScaledInput& action : scales.actions) {
    if (!action.name) continue;
    const Json number = parse_json(name_of(action));
    const bool is_plain = number.is_number() && number.dump() == name_of(action);
    described["actions"]["names"].push_back(is_plain ? number : Json(name_of(action)));
  }
  return described;
}

}  // namespace tacit
