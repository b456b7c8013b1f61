#include "host/sweep/results/safetensors.h"

#include <bit>

#include <fmt/format.h>

namespace tacit {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

SafetensorsHeader::SafetensorsHeader(const Json& metadata)
    : members_(metadata.is_null() ? "" : R"("__metadata__":)" + metadata.dump()) {}

void SafetensorsHeader::add(const std::string& name, const Json& shape) {
  const std::size_t end = offset_ + sizeof(float) * floats_in(shape);
  members_ +=
      fmt::format(R"({}{}:{{"dtype":"F32","shape":{},"data_offsets":[{},{}]}})",
                  members_.empty() ? "" : ",", Json(name).dump(), shape.dump(), offset_, end);
  offset_ = end;
}

void SafetensorsHeader::write(std::ostream& file) const {
  std::string text = '{' + members_ + '}';
  text.resize(round_up<std::size_t>(text.size(), 8), ' ');
  const std::uint64_t length = text.size();
  file.write(reinterpret_cast<const char*>(&length), sizeof(length)) << text;
}

std::size_t floats_in(const Json& shape) {
  std::size_t floats = 1;
  for (const Json& extent : shape) floats *= extent.get<std::uint32_t>();
  return floats;
}

void write_values(std::ostream& file, const std::vector<Tensor>& tensors) {
  for (const Tensor& tensor : tensors) {
    file.write(reinterpret_cast<const char*>(tensor.values.data()),
               static_cast<std::streamsize>(sizeof(float) * tensor.values.size()));
  }
}

}  // namespace tacit
