#include "kernels/launch/cuda_entries.h"

#include <stdexcept>
#include <string>

#include "kernels/launch/table.h"

namespace tacit {
namespace {

template <class... Kernels>
CudaEntry find_entry(KernelList<Kernels...> /*table*/, std::string_view name, ScratchSpace space,
                     bool tf32) {
  CudaEntry entry = nullptr;
  ((entry = name == Kernels::kName ? cuda_entry_of<Kernels>(space, tf32) : entry), ...);
  return entry;
}

}  // namespace

CudaEntry cuda_entry(std::string_view kernel, ScratchSpace space, bool tf32) {
  const CudaEntry entry = find_entry(AllKernels{}, kernel, space, tf32);
  if (entry == nullptr)
    throw std::logic_error(std::string(kernel) + " is not in kernels/launch/table.h");
  return entry;
}

}  // namespace tacit
