// The backends that a kernel test runs on. The same tests serve the CPU, the emulator and a GPU.
#pragma once

#include <functional>
#include <string>

#include <doctest/doctest.h>

#include "kernels/launch/backend.h"

namespace tacit::test {

// Whether make_cuda_backend gives something to test: the emulator, or a card under --needs-gpu.
inline bool use_cuda = false;

// For a test that this machine or build cannot run. The whole program then counts as skipped, so
// give such a test a suite of its own.
inline std::string skip_cause;
inline void skip(const std::string& cause) { skip_cause = cause; }

inline bool has_tensor_cores() {
  return use_cuda && !make_cuda_backend()->device().ends_with("sm_75");
}

// The emulator switches between 128 fibers at every barrier, so its tests must stay tiny.
inline bool is_emulated(const Backend& backend) {
  return backend.device().starts_with("block emulator");
}

struct Target {
  std::string name;
  std::function<std::unique_ptr<Backend>(LaunchLimits)> make;
};

inline std::vector<Target> targets() {
  std::vector<Target> all = {{"portable SIMD", [](const LaunchLimits& limits) {
                                return make_cpu_backend(InstructionSet::kPortable, limits);
                              }}};
  for (const auto& [name, set] :
       {std::pair{"AVX2", InstructionSet::kAvx2}, {"AVX-512", InstructionSet::kAvx512}}) {
    if (set > best_instruction_set()) continue;
    all.push_back(
        {name, [set = set](const LaunchLimits& limits) { return make_cpu_backend(set, limits); }});
  }
  if (!use_cuda) return all;
  all.push_back({"CUDA, shared scratch",
                 [](const LaunchLimits& limits) { return make_cuda_backend(limits); }});
  all.push_back({"CUDA, global scratch", [](LaunchLimits limits) {
                   limits.shared_bytes = 1;
                   return make_cuda_backend(limits);
                 }});
  return all;
}

// Slices are short, so that a few steps cross their boundaries.
inline void on_each_backend(const std::function<void(Backend&)>& body, int slice_steps = 5) {
  for (const Target& target : targets()) {
    INFO("backend: ", target.name);
    body(*target.make({.slice_steps = slice_steps}));
  }
}

}  // namespace tacit::test
