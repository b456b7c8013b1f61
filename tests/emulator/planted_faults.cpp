// Tests the harness: each fault here must be reported by its sanitizer, and "none" by neither.
#include <iostream>
#include <string_view>

#include "core/arena.h"
#include "core/cuda_team.h"

namespace {

enum class Fault { kNone, kRace, kOverrun, kMisaligned };

void reverse(Fault fault, float* output) {
  using tacit::CudaTeam;
  tacit::Arena arena(tacit::dynamic_shared_memory());
  auto* first = arena.take<float>(tacit::kBlockThreads);
  auto* second = arena.take<float>(tacit::kBlockThreads);
  const int thread = CudaTeam::thread();
  second[thread] = 0;
  first[thread + (fault == Fault::kOverrun ? 1 : 0)] = static_cast<float>(thread);
  if (fault != Fault::kRace) __syncthreads();
  output[thread] = first[tacit::kBlockThreads - 1 - thread];
  if (fault == Fault::kMisaligned) output[thread] = tacit::load_quad(second + 1).lane[0];
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view name = count > 1 ? arguments[1] : "none";
  Fault fault = Fault::kNone;
  if (name == "race") fault = Fault::kRace;
  if (name == "overrun") fault = Fault::kOverrun;
  if (name == "misaligned") fault = Fault::kMisaligned;
  float values[tacit::kBlockThreads] = {};
  tacit::emulator::launch(nullptr, dim3(1), dim3(tacit::kBlockThreads), 2048,
                          [&] { reverse(fault, values); });
  std::cout << "first value: " << values[0] << '\n';
  return values[0] == tacit::kBlockThreads - 1 ? 0 : 1;
}
