// The kernel that packs and unpacks a wave's arrays.
#include <cuda_runtime.h>

#include "core/annotations.h"
#include "kernels/launch/cuda_entries.h"

namespace tacit {

__global__ void __launch_bounds__(kBlockThreads) move_words(const WordMove* moves) {
  // A read across the bus takes microseconds, so each thread has several under way.
  constexpr int kInFlight = 8;
  const WordMove move = moves[blockIdx.x];
  for (int first = static_cast<int>(threadIdx.x); first < move.words;
       first += kInFlight * kBlockThreads) {
    std::uint32_t words[kInFlight];
    TACIT_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      const int i = first + k * kBlockThreads;
      words[k] = i < move.words ? move.from[i] : 0;
    }
    TACIT_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      const int i = first + k * kBlockThreads;
      if (i < move.words) move.to[i] = words[k] + move.added;
    }
  }
}

MoveEntry move_entry() { return &move_words; }

std::vector<int> built_architectures() {
  std::vector<int> architectures = {__CUDA_ARCH_LIST__};
  for (int& architecture : architectures) architecture /= 10;
  return architectures;
}

}  // namespace tacit
