#include "verbs/weights_file.h"

#include <sstream>

#include "host/base/files.h"
#include "host/studies/control/runs.h"
#include "host/sweep/results/safetensors.h"
#include "verbs/target_file.h"

namespace tacit {
namespace {

std::vector<Tensor> tensors_of(const PlainNet& policy) {
  std::vector<Tensor> tensors;
  add_net(tensors, "", policy.net, policy.parameters, Numbering::kSequential);
  return tensors;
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

}  // namespace tacit
