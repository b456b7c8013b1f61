#include "kernels/launch/cuda_entries.h"

#include <stdexcept>
#include <string>

#include "kernels/launch/table.h"

namespace tacit {
namespace {

template <class... Kernels>
CudaEntry find_entry(KernelList<Kernels...> /*table*/, std::string_view name, ScratchSpace space,
                     Products products) {
  CudaEntry entry = nullptr;
  ((entry = name == Kernels::kName ? cuda_entry_of<Kernels>(space, products) : entry), ...);
  return entry;
}

}  // namespace

CudaEntry cuda_entry(std::string_view kernel, ScratchSpace space, Products products) {
  const CudaEntry entry = find_entry(AllKernels{}, kernel, space, products);
  if (entry == nullptr)
    throw std::logic_error(std::string(kernel) + " is not in kernels/launch/table.h");
  return entry;
}

}  // namespace tacit
