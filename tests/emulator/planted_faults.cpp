// Tests the harness: each fault here must be reported by its sanitizer, and "none" by neither.
#include <iostream>
#include <string_view>

#include "core/arena.h"
#include "core/cuda_team.h"

namespace {

void reverse(std::string_view fault, float* output) {
  using tacit::CudaTeam;
  tacit::Arena arena(tacit::dynamic_shared_memory());
  auto* first = arena.take<float>(tacit::kBlockThreads);
  auto* second = arena.take<float>(tacit::kBlockThreads);
  const int thread = CudaTeam::thread();
  volatile float own[2] = {};
  if (fault != "unwritten" || thread != 6) second[thread] = 0;
  first[thread + (fault == "overrun" ? 1 : 0)] = static_cast<float>(thread);
  if (fault != "race") __syncthreads();
  output[thread] = first[tacit::kBlockThreads - 1 - thread];
  if (fault == "early-reuse" && thread == 0) first[0] = 0;
  if (fault == "warp-race") {
    __syncwarp();
    if (thread == 0) first[0] = 0;
  }
  __syncthreads();
  own[fault == "stack-overrun" ? thread % 3 : 0] = own[1];
  if (fault == "misaligned") output[thread] = tacit::load_quad(second + 1).lane[0];
  // As with padding, the word is loaded and no result depends on it.
  own[0] = second[thread];
  if (fault == "unwritten-total" && thread == 0) atomicAdd(arena.take<int>(1), 1);
  if (fault == "lone-barrier" && thread == 0) __syncthreads();
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view fault = count > 1 ? arguments[1] : "none";
  float values[tacit::kBlockThreads] = {};
  tacit::emulator::launch(nullptr, dim3(1), dim3(tacit::kBlockThreads), 2048,
                          [&] { reverse(fault, values); });
  std::cout << "first value: " << values[0] << '\n';
  return values[0] == tacit::kBlockThreads - 1 ? 0 : 1;
}
