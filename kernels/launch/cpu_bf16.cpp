// Compiled once per instruction set, under the same rule as cpu_entries.cpp.
#include "kernels/launch/cpu_entries.h"
#include "nets/layers_bf16_cpu.h"
#include "nets/linked_passes.h"

namespace tacit {

const CpuPasses& TACIT_CPU_PASSES() {
  static constexpr CpuPasses kPasses = passes_of<Paired<CpuTeam>>();
  return kPasses;
}

}  // namespace tacit
