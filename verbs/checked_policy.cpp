#include "verbs/checked_policy.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/spelling.h"
#include "host/studies/shadows/user_shadows.h"
#include "verbs/weights_file.h"

namespace tacit {
namespace {

// As the member `features` of the metadata describes them.
struct FeatureInputs {
  std::vector<std::string> columns;
  std::vector<ScaledInput> inputs = {};
  std::vector<std::string> names = {};  // Of the inputs that have one.
  double limit = 1e30;

  // The batch may have the columns in another order.
  std::vector<float> of(const ObservationBatch& batch, const std::string& place) const {
    std::vector<ScaledInput> placed = inputs;
    for (ScaledInput& input : placed) {
      const auto column =
          std::ranges::find(batch.columns, column_key(columns.at(input.column)), column_key);
      if (column == batch.columns.end()) {
        throw InputError(place,
                         fmt::format("it takes {}, and the observations here are {}",
                                     fmt::join(columns, ", "), fmt::join(batch.columns, ", ")));
      }
      input.column = static_cast<int>(column - batch.columns.begin());
      if (!input.name) continue;
      input.name = static_cast<std::uint32_t>(std::ranges::find(batch.names, names[*input.name]) -
                                              batch.names.begin());
    }
    return scaled_batch(batch, placed, limit);
  }
};

FeatureInputs feature_inputs(const Json& terms) {
  FeatureInputs features{terms.at("columns").get<std::vector<std::string>>()};
  features.limit = std::abs(terms.at("limit").get<double>());
  for (const Json& own : terms.at("inputs")) {
    const auto column = std::ranges::find(features.columns, to_text(own.at("column")));
    ScaledInput& input = features.inputs.emplace_back(
        ScaledInput{static_cast<int>(column - features.columns.begin())});
    input.centre = own.value("centre", 0.0);
    input.scale = own.value("scale", 1.0);
    if (!own.contains("name")) continue;
    input.name = static_cast<std::uint32_t>(features.names.size());
    features.names.push_back(to_text(own["name"]));
  }
  return features;
}

CheckedPolicy policy_of_weights(const PolicyWeights& weights, const std::string& place) {
  CheckedPolicy policy{place, {}, parsed_metadata(weights.metadata, place)};
  const Json& about = policy.about;
  if (about.contains("history"))
    throw InputError(place, "it keeps a history, and this check asks about single observations");
  const PlainNet net = net_of_layers(weights.layers, about, place);
  const std::size_t width = net.net.layers[0].inputs;
  std::vector<std::string> actions;
  for (const Json& name : about.value("actions", Json::object()).value("names", Json::array()))
    actions.push_back(to_text(name));
  std::optional<FeatureInputs> features;
  if (about.contains("features")) {
    features = feature_inputs(about["features"]);
    policy.columns = features->columns;
    const auto lacks_column = [&](const ScaledInput& input) {
      return input.column >= std::ssize(policy.columns);
    };
    if (features->inputs.size() != width || std::ranges::any_of(features->inputs, lacks_column))
      throw InputError(place, "it is damaged: its features do not fit its net");
  } else {
    policy.net = net;
  }
  policy.function.gives_logits = net.box.low.empty();
  policy.function.ask = [=](const ObservationBatch& batch) {
    if (!features && batch.columns.size() != width) {
      throw InputError(place, fmt::format("it takes {} numbers, and an observation here has {}",
                                          width, batch.columns.size()));
    }
    std::vector<ScaledInput> plain;
    for (int i = 0; i < std::ssize(batch.columns); ++i) plain.push_back({i});
    PolicyReply reply =
        reply_of_net(net, features ? features->of(batch, place) : scaled_batch(batch, plain, 1e30));
    reply.names = actions;
    return reply;
  };
  return policy;
}

}  // namespace

CheckedPolicy open_policy(const NetPolicy& given) {
  if (const auto* function = std::get_if<PolicyFunction>(&given)) {
    const std::string place = function->gives_logits ? "logits" : "policy";
    if (!function->ask) throw InputError(place, "its function is empty");
    return {place, *function};
  }
  const auto* file = std::get_if<std::string>(&given);
  const std::string place = file != nullptr ? valid_text(*file) : "policy";
  try {
    return policy_of_weights(file != nullptr ? read_weights(*file) : std::get<PolicyWeights>(given),
                             place);
  } catch (const Json::exception& error) {
    throw InputError(place, std::string("it is damaged: ") + error.what());
  }
}

}  // namespace tacit
