// What a block of a kernel takes of a multiprocessor.
#pragma once

#include <typeinfo>

#include "core/block_shape.h"
#include "kernels/launch/backend.h"

namespace tacit {

struct KernelSize {
  std::string name;
  std::size_t shared_bytes;
  const char* type;  // As typeid names it.
  bool has_any_width;
};

template <class Kernel>
KernelSize size_of_kernel(const typename Kernel::Settings& settings) {
  return {Kernel::kName, scratch_bytes<Kernel>(settings, kBlockRowPadding), typeid(Kernel).name(),
          kIsWide<Kernel>};
}

}  // namespace tacit
