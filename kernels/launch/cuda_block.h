// Makes a kernel into a CUDA function. Only the files of kernels/cuda/ include it.
#pragma once

#include "core/cuda_team.h"
#include "kernels/launch/cuda_entries.h"
#include "kernels/launch/kernel.h"
#include "nets/layers_tf32.h"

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
template <class Kernel, ScratchSpace Space, class Team = CudaTeam>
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
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  if constexpr (std::is_same_v<Team, TensorTeam>)
    __trap();
  else
#endif
    advance_job<Kernel>(Team{}, own.memory, scratch, {begin, at_most(end, own.steps), own.team});
}

template <class Kernel>
CudaEntry cuda_entry_of(ScratchSpace space, [[maybe_unused]] bool tf32) {
  if (space == ScratchSpace::kGlobal) return &advance_on_block<Kernel, ScratchSpace::kGlobal>;
  if constexpr (requires { Kernel::kTakesTf32; }) {
    if (tf32) return &advance_on_block<Kernel, ScratchSpace::kShared, TensorTeam>;
  }
  return &advance_on_block<Kernel, ScratchSpace::kShared>;
}

}  // namespace tacit
