#include "verbs/weights_file.h"

#include <cstring>
#include <sstream>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/studies/control/runs.h"
#include "host/sweep/results/safetensors.h"
#include "verbs/target_file.h"
#include "verbs/values.h"

namespace tacit {
namespace {

std::vector<Tensor> tensors_of(const PlainNet& policy) {
  std::vector<Tensor> tensors;
  add_net(tensors, "", policy.net, policy.parameters, Numbering::kSequential);
  return tensors;
}

std::vector<float> tensor_values(const Json& entry, std::string_view data,
                                 const std::string& place) {
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
  if (entry.at("dtype") != "F32" || begin >= end || end > data.size() ||
      (end - begin) % sizeof(float) != 0)
    throw InputError(place, "it is damaged, or was cut short");
  std::vector<float> values((end - begin) / sizeof(float));
  std::memcpy(values.data(), &data[begin], end - begin);
  return values;
}

}  // namespace

std::vector<LinearLayer> layers_of(const PlainNet& policy) {
  const std::vector<Tensor> tensors = tensors_of(policy);
  std::vector<LinearLayer> layers;
  for (std::size_t i = 0; i < tensors.size(); i += 2)
    layers.push_back({tensors[i].values, tensors[i + 1].values});
  return layers;
}

void check_weights_target(const std::filesystem::path& file) {
  check_target("--out", file, "weights of tacit's", [&] {
    constexpr std::string_view kBeginning = R"({"__metadata__":{"producer":"tacit")";
    return read_start(file, sizeof(std::uint64_t) + kBeginning.size()).ends_with(kBeginning);
  });
}

bool is_setting_of(const Method& method, const std::string& key) {
  if (key == "discount" || key == "delta") return key == "discount" || method.has_epsilon();
  if (method.learner == Learner::kLogs) return key.starts_with("fit.") || key.starts_with("plan.");
  return key.starts_with(learner_of(method).settings);
}

Json describe_trainer(const Method& method, const Settings& settings, double epsilon) {
  Json described = {{"method", method.name}};
  for (const auto& [key, value] : settings.all().items()) {
    if (is_setting_of(method, key)) described["settings"][key] = value;
  }
  if (method.has_epsilon()) described["epsilon"] = json_number(epsilon);
  return described;
}

Json metadata_of(const ControlRequest& request, const ControlResult& result) {
  const Method& method = find_named(control_methods(), request.method, "method", "--method");
  Settings settings(StudyKind::kControl);
  apply_overrides(settings, as_assignments(request.settings));
  settle_discount(settings, method.learner, !result.box.low.empty());
  Json metadata = describe_trainer(method, settings, result.epsilon);
  metadata.update({{"env", result.env}, {"activation", result.activation}});
  if (result.box.low.empty()) return metadata;
  metadata["actions"] = {{"low", result.box.low},
                         {"high", result.box.high},
                         {"squash", result.squashes ? "tanh" : "clip"}};
  return metadata;
}

Json weights_metadata(const PlainNet& policy, const Json& about) {
  Json metadata = {{"producer", "tacit"}};
  metadata.update(about);
  metadata.update(describe_policy(policy));
  return metadata;
}

std::string weights_bytes(const PlainNet& policy, const Json& about) {
  Json metadata = weights_metadata(policy, about);
  // The format takes only text here.
  for (Json& value : metadata) value = value.is_string() ? value : Json(value.dump());
  SafetensorsHeader header(metadata);
  const std::vector<Tensor> tensors = tensors_of(policy);
  for (const Tensor& tensor : tensors) header.add(tensor.name, tensor.shape);
  std::ostringstream bytes;
  header.write(bytes);
  write_values(bytes, tensors);
  return std::move(bytes).str();
}

void write_weights(const std::filesystem::path& file, const PlainNet& policy, const Json& about) {
  replace_file(file, [&](std::ostream& stream) { stream << weights_bytes(policy, about); });
}

PolicyWeights read_weights(std::filesystem::path file) {
  std::error_code error;
  if (is_directory(file, error)) {
    if (!exists(file / kPolicyWeights, error)) {
      throw InputError(valid_text(file),
                       std::string("this folder has no ") + kPolicyWeights +
                           (exists(file / "policy.csv", error)
                                ? ". Its policy is a table of states, and this takes a net"
                                : ". In Python, load_policy opens a run of a result folder"));
    }
    file /= kPolicyWeights;
  }
  const std::string place = valid_text(file);
  const std::uintmax_t size = file_size(file, error);
  if (error) throw InputError(place, error.message());
  if (size > kMaxTableBytes) throw InputError(place, "weights take 256 MiB at most");
  const std::string bytes = read_bytes(file);
  std::uint64_t length = 0;
  if (bytes.size() > sizeof(length)) std::memcpy(&length, bytes.data(), sizeof(length));
  if (length == 0 || bytes[sizeof(length)] != '{')
    throw InputError(place, "this is no safetensors file, as `tacit train --env` writes");
  const std::string_view rest = std::string_view(bytes).substr(sizeof(length));
  const Json header = parse_json(rest.substr(0, length));
  if (length > rest.size() || !header.is_object())
    throw InputError(place, "it is damaged, or was cut short");
  const Json metadata = header.value("__metadata__", Json::object());
  if (metadata.value("producer", "") != "tacit") {
    throw InputError(place,
                     "tacit did not write these weights as one policy, so what they mean is "
                     "unknown. In Python, check takes any function");
  }
  check_if_released(file, bytes);
  PolicyWeights weights{{}, metadata.dump()};
  for (int index = 0; header.contains(std::to_string(index) + ".weight"); index += 2) {
    const auto values = [&](const char* part) {
      return tensor_values(header.at(std::to_string(index) + part), rest.substr(length), place);
    };
    weights.layers.push_back({values(".weight"), values(".bias")});
  }
  return weights;
}

Json parsed_metadata(const std::string& metadata, const std::string& place) {
  Json about = parse_json(metadata);
  if (!about.is_object()) throw InputError(place, "its metadata is damaged");
  for (const std::string key : {"actions", "features", "certificate", "settings", "epsilon"}) {
    if (!about.contains(key) || about[key] == "inf") continue;
    if (about[key].is_string()) about[key] = parse_json(to_text(about[key]));
    if (key == "epsilon" ? !about[key].is_number() : !about[key].is_object())
      throw InputError(place, "its metadata is damaged in " + key);
  }
  return about;
}

PlainNet net_of_layers(const std::vector<LinearLayer>& layers, const Json& about,
                       const std::string& place) {
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(place, "it is damaged: " + cause);
  };
  require(!layers.empty() && layers.size() <= Mlp::kMaxLayers && !layers[0].biases.empty(),
          "a net has from 1 to 8 layers");
  std::vector<int> widths = {static_cast<int>(layers[0].weights.size() / layers[0].biases.size())};
  for (const auto& [weights, biases] : layers) {
    require(!weights.empty() && weights.size() == widths.back() * biases.size(),
            "its layers do not fit together");
    require(all_finite(weights) && all_finite(biases), "some of its weights are not finite");
    widths.push_back(static_cast<int>(biases.size()));
  }
  const Json& activation = about.at("activation");
  require(activation == "tanh" || activation == "relu", "its activation is unknown");
  PlainNet policy{Mlp(widths.front(), std::span(widths).subspan(1, layers.size() - 1),
                      widths.back(), activation == "tanh" ? Activation::kTanh : Activation::kRelu),
                  {}};
  policy.parameters.resize(policy.net.parameters);
  for (int index = 0; index < policy.net.depth; ++index) {
    const auto& [weights, biases] = layers[index];
    const int inputs = widths[index];
    for (int i = 0; i < std::ssize(weights); ++i)
      policy.parameters[policy.net.weight_index(index, i % inputs, i / inputs)] = weights[i];
    std::ranges::copy(biases, &policy.parameters[policy.net.layers[index].biases]);
  }
  const Json actions = about.value("actions", Json::object());
  if (!actions.contains("low")) return policy;
  policy.head = actions.at("squash") == "tanh" ? HeadKind::kSquashed : HeadKind::kGaussian;
  actions.at("low").get_to(policy.box.low);
  actions.at("high").get_to(policy.box.high);
  require(
      std::ssize(policy.box.low) == widths.back() && std::ssize(policy.box.high) == widths.back(),
      "the bounds of its actions do not fit its net");
  return policy;
}

}  // namespace tacit
