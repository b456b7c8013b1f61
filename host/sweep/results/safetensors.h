// Writes the safetensors format: a header that lists the tensors, and then their values in order.
#pragma once

#include <ostream>

#include "host/base/json.h"
#include "host/sweep/results/tensors.h"

namespace tacit {

class SafetensorsHeader {
 public:
  // The values of `metadata` are text.
  explicit SafetensorsHeader(const Json& metadata = {});

  void add(const std::string& name, const Json& shape);
  void write(std::ostream& file) const;

 private:
  std::string members_;
  std::size_t offset_ = 0;
};

std::size_t floats_in(const Json& shape);
void write_values(std::ostream& file, const std::vector<Tensor>& tensors);

}  // namespace tacit
