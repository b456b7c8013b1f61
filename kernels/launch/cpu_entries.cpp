// Compiled once per instruction set. It must emit no function that other files could share, so it
// keeps away from the standard library's templates; a test reads its symbols.
#include "kernels/launch/cpu_entries.h"

#include <cstring>

#include "core/cpu_team.h"
#include "kernels/launch/table.h"
#include "nets/layers_cpu.h"
#include "nets/linked_passes.h"

namespace tacit {
namespace {

template <class Kernel>
void advance_on_thread(std::byte* memory, std::byte* scratch, Slice slice) {
  advance_job<Kernel>(Linked<CpuTeam>{}, memory, scratch, slice);
}

template <class... Kernels>
CpuEntry find_entry(KernelList<Kernels...> /*table*/, const char* name) {
  CpuEntry entry = nullptr;
  ((entry = std::strcmp(name, Kernels::kName) == 0 ? &advance_on_thread<Kernels> : entry), ...);
  return entry;
}

}  // namespace

// For cpu_bf16.cpp.
template void dense_forward(CpuTeam, const Layer&, const float*, const Matrix&, const Matrix&,
                            float);
template void dense_backward(CpuTeam, const Layer&, const float*, const Matrix&, const Matrix&,
                             const Matrix&, Activation);
template void dense_gradient(CpuTeam, const Layer&, const Matrix&, const Matrix&, float*, Write);

CpuEntry TACIT_CPU_ENTRY(const char* kernel) { return find_entry(AllKernels{}, kernel); }

const CpuPasses& TACIT_CPU_PASSES() {
  static constexpr CpuPasses kPasses = passes_of<CpuTeam>();
  return kPasses;
}

}  // namespace tacit
