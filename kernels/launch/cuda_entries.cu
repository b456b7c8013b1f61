#include "core/cuda_team.h"
#include "kernels/launch/cuda_entries.h"
#include "kernels/table.h"
#include "nets/layers_cuda.h"

namespace tacit {

#ifndef TACIT_EMULATOR
__device__ __forceinline__ std::byte* dynamic_shared_memory() {
  extern __shared__ __align__(Arena::kAlignment) std::byte shared[];
  return shared;
}
#endif

// Shared memory decides how many blocks an H100's multiprocessor holds: three, unless the kernel
// says otherwise. The launch bound gives each the registers that are then its share.
template <class Kernel, ScratchSpace Space>
constexpr int kResidentBlocks = Space == ScratchSpace::kShared ? 3 : 2;

template <class Kernel, ScratchSpace Space>
requires(Kernel::kResidentBlocks >
         0) constexpr int kResidentBlocks<Kernel, Space> = Kernel::kResidentBlocks;

// The space is a template argument so that the compiler can emit shared-memory instructions.
template <class Kernel, ScratchSpace Space>
__global__ void __launch_bounds__(CudaTeam::kThreads, (kResidentBlocks<Kernel, Space>))
    advance_on_block(const BlockWork* work, int begin, int end) {
  const BlockWork own = work[blockIdx.x];
  if (begin >= own.steps) return;
  __builtin_assume(__isGlobal(own.memory));
  std::byte* scratch = own.global_scratch;
  if constexpr (Space == ScratchSpace::kShared) {
    scratch = dynamic_shared_memory();
  } else {
    __builtin_assume(__isGlobal(scratch));
  }
  advance_job<Kernel>(CudaTeam{}, own.memory, scratch, {begin, at_most(end, own.steps), own.team});
}

namespace {

template <ScratchSpace Space, class... Kernels>
CudaEntry find_entry(KernelList<Kernels...> /*table*/, std::string_view name) {
  CudaEntry entry = nullptr;
  ((entry = name == Kernels::kName ? &advance_on_block<Kernels, Space> : entry), ...);
  return entry;
}

}  // namespace

CudaEntry cuda_entry(std::string_view kernel, ScratchSpace space) {
  return space == ScratchSpace::kShared ? find_entry<ScratchSpace::kShared>(AllKernels{}, kernel)
                                        : find_entry<ScratchSpace::kGlobal>(AllKernels{}, kernel);
}

}  // namespace tacit
