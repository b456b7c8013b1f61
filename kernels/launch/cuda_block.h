// Makes a kernel into a CUDA function. Only kernels/cuda/ and NVRTC's sources include it.
#pragma once

#include "core/cuda_team.h"
#include "kernels/kernel.h"
#include "kernels/launch/cuda_entries.h"
#include "nets/layers_tf32.h"
#include "nets/passes_bf16.h"

namespace tacit {

#ifndef TACIT_EMULATOR
__device__ __forceinline__ std::byte* dynamic_shared_memory() {
  extern __shared__ __align__(Arena::kAlignment) std::byte shared[];
  return shared;
}
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr bool kHasTensorCores = false;
#else
constexpr bool kHasTensorCores = true;
#endif

// Set for a form that would spill in the widest block.
template <class Kernel, class Team>
constexpr bool kNeedsMoreRegisters = false;

// A multiprocessor has 168 registers for each thread of the widest block. Addresses in a global
// scratch take two each, so those blocks are half as wide.
template <class Kernel, ScratchSpace Space, class Team>
constexpr int kMostThreads =
    !kIsWide<Kernel>                                                      ? kBlockThreads
    : Space == ScratchSpace::kGlobal || kNeedsMoreRegisters<Kernel, Team> ? kWidestBlock / 2
                                                                          : kWidestBlock;

// Settings and addresses are read again after every barrier, and are too many for the registers.
// From global memory each read would wait for the cache.
template <class Kernel>
struct BlockHeader {
  typename Kernel::Settings settings;
  typename Kernel::Memory memory;
};

template <class Kernel, class Team>
TACIT_TEAM void advance_from_header(Team team, std::byte* memory, std::byte* scratch, Slice slice) {
  using Settings = typename Kernel::Settings;
  static_assert(sizeof(BlockHeader<Kernel>) <= kBlockHeaderBytes);
  auto* header = reinterpret_cast<BlockHeader<Kernel>*>(dynamic_shared_memory());
  Arena lasting(memory);
  const Settings& given = *lasting.take<Settings>(1);
  if (team.thread() == 0) header->memory = typename Kernel::Memory(lasting, given);
  team.each(sizeof(Settings) / 4, [&](int word) {
    std::uint32_t bits = reinterpret_cast<const std::uint32_t*>(&given)[word];
    memcpy(reinterpret_cast<std::uint32_t*>(&header->settings) + word, &bits, sizeof(bits));
  });
  Arena quick(scratch, Team::kRowPadding, Team::kPacksNets);
  Kernel::advance(team, header->settings, header->memory,
                  typename Kernel::Scratch(quick, header->settings), slice);
}

// The space is a template argument so that the compiler can emit shared-memory instructions.
template <class Kernel, ScratchSpace Space, class Team = CudaTeam>
TACIT_TEAM void advance_own_work(const BlockWork* work, int begin, int end) {
  const BlockWork own = work[blockIdx.x];
  if (begin >= own.steps) return;
  __builtin_assume(__isGlobal(own.memory));
  std::byte* scratch = own.global_scratch;
  if constexpr (Space == ScratchSpace::kShared) {
    scratch = dynamic_shared_memory() + kBlockHeaderBytes;
  } else {
    __builtin_assume(__isGlobal(scratch));
  }
  const Slice slice{begin, minimum(end, own.steps), own.team};
  if constexpr (!std::is_same_v<Team, CudaTeam> && !kHasTensorCores) {
    __trap();
  } else if constexpr (kIsWide<Kernel>) {
    advance_from_header<Kernel>(Team{}, own.memory, scratch, slice);
  } else {
    advance_job<Kernel>(Team{}, own.memory, scratch, slice);
  }
}

template <class Kernel, ScratchSpace Space, class Team = CudaTeam>
__global__ void __launch_bounds__((kMostThreads<Kernel, Space, Team>), (kIsWide<Kernel> ? 1 : 3))
    advance_on_block(const BlockWork* work, int begin, int end) {
  advance_own_work<Kernel, Space, Team>(work, begin, end);
}

template <class Kernel>
CudaEntry cuda_entry_of(ScratchSpace space, [[maybe_unused]] Products products) {
  if (space == ScratchSpace::kGlobal) return &advance_on_block<Kernel, ScratchSpace::kGlobal>;
  if constexpr (requires { requires Kernel::kTakesTf32; }) {
    if (products == Products::kTf32)
      return &advance_on_block<Kernel, ScratchSpace::kShared, TensorTeam>;
  }
  if constexpr (kHasBf16<Kernel>) {
    if (products == Products::kBf16)
      return &advance_on_block<Kernel, ScratchSpace::kShared, Bf16Team>;
  }
  return &advance_on_block<Kernel, ScratchSpace::kShared>;
}

}  // namespace tacit
