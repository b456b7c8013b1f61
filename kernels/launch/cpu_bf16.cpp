// Compiled once per instruction set, under the same rule as cpu_entries.cpp.
#include "kernels/launch/cpu_entries.h"
#include "nets/layers_bf16_cpu.h"
#include "nets/linked_passes.h"

namespace tacit {

// For narrow layers. They take long to compile, and cpu_entries.cpp has them.
extern template void dense_forward(CpuTeam, const Layer&, const float*, const Matrix&,
                                   const Matrix&, float);
extern template void dense_backward(CpuTeam, const Layer&, const float*, const Matrix&,
                                    const Matrix&, const Matrix&, Activation);
extern template void dense_gradient(CpuTeam, const Layer&, const Matrix&, const Matrix&, float*,
                                    Write);

const CpuPasses& TACIT_CPU_PASSES() {
  static constexpr CpuPasses kPasses = passes_of<Paired<CpuTeam>>();
  return kPasses;
}

}  // namespace tacit
