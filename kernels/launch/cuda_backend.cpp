// The CUDA launcher. The tests compile this same file against the block emulator.
#include <algorithm>
#include <optional>

#include <nvtx3/nvToolsExt.h>

#include "kernels/launch/backend.h"
#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_entries.h"
#include "kernels/launch/cuda_memory.h"
#include "kernels/launch/plan.h"

namespace tacit {
namespace {

// Two blocks of this size, with the 1 KiB that each reserves, fill an H100's multiprocessor.
constexpr std::size_t kMaxSharedBytes = std::size_t{113} * 1024;

// Names a stretch of the timeline in Nsight.
class Range {
 public:
  explicit Range(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~Range() { nvtxRangePop(); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

// The runtime names a kernel by its address.
const void* find_kernel(const std::string& name, ScratchSpace space, bool tf32 = false) {
  const CudaEntry entry = cuda_entry(name, space, tf32);
  if (entry == nullptr) throw std::logic_error(name + " is not in kernels/table.h");
  return reinterpret_cast<const void*>(entry);
}

cudaDeviceProp usable_device() {
  const auto require = [](cudaError_t status, const std::string& problem) {
    if (status != cudaSuccess) throw NoGpu(problem + ": " + cudaGetErrorString(status));
  };
  int driver = 0;
  require(cudaDriverGetVersion(&driver), "the NVIDIA driver does not answer");
  if (driver == 0) throw NoGpu("no NVIDIA driver is installed");
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0), "no CUDA device can be used");
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, find_kernel("fma-peak", ScratchSpace::kShared)),
          std::string("this build's kernels do not load on the ") + device.name);
  return device;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const LaunchLimits& limits, Precision precision)
      : limits_(limits), device_(usable_device()), tf32_(precision == Precision::kTf32) {
    if (!tf32_) return;
    // A newer card that runs code built for an older one has no tensor path either.
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, find_kernel("car-dqn", ScratchSpace::kShared)),
          "inspect a kernel");
    if (built.ptxVersion < 80) {
      throw NoGpu(std::string("TF32 needs a card and a build for sm_80 or later; on the ") +
                  device_.name + " this build runs sm_" + std::to_string(built.ptxVersion));
    }
  }

  std::string name() const override { return "cuda"; }
  std::string device() const override {
    return std::string(device_.name) + ", sm_" +
           std::to_string(device_.major * 10 + device_.minor) + (tf32_ ? ", TF32" : "");
  }

  // Whole rounds at 2, 3 or 4 blocks per multiprocessor, and few enough that the host attacks one
  // wave's policies while the next wave trains.
  int wave_size() const override { return 12 * device_.multiProcessorCount; }

  Occupancy occupancy(const std::string& kernel, std::size_t scratch_bytes) const override {
    const bool shared = scratch_bytes <= most_shared_bytes();
    const std::size_t bytes = shared ? scratch_bytes : 0;
    const void* entry = prepare(kernel, shared, bytes);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entry), "inspect " + kernel);
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry, kBlockThreads, bytes),
          "find the occupancy of " + kernel);
    return {attributes.numRegs, blocks};
  }

 private:
  int row_padding() const override { return kBlockRowPadding; }

  std::size_t most_shared_bytes() const {
    return std::min(kMaxSharedBytes, device_.sharedMemPerBlockOptin);
  }

  const void* prepare(const std::string& kernel, bool shared, std::size_t shared_bytes) const {
    const void* entry =
        find_kernel(kernel, shared ? ScratchSpace::kShared : ScratchSpace::kGlobal, tf32_);
    check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "reserve shared memory for " + kernel);
    return entry;
  }

  void run_jobs(std::string_view kernel, std::span<const Job> jobs,
                const OnProgress& on_progress) override {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &total_bytes), "read the free memory");
    const auto lower = [](std::size_t own, std::size_t asked) {
      return asked > 0 ? std::min(own, asked) : own;
    };
    // The rest is left for Thrust's temporaries and for other programs on the card.
    const std::size_t device_limit = lower(free_bytes / 4 * 3, limits_.wave_bytes);
    const std::size_t shared_limit = lower(most_shared_bytes(), limits_.shared_bytes);
    for (const Wave& wave : plan_waves(jobs, device_limit, shared_limit)) {
      run_wave(std::string(kernel), wave, jobs, on_progress);
    }
  }

  void run_wave(const std::string& kernel, const Wave& wave, std::span<const Job> jobs,
                const OnProgress& on_progress) const {
    const Range whole(kernel);
    const void* entry = prepare(kernel, wave.scratch_is_shared, wave.shared_bytes);

    std::optional<Range> stage(std::in_place, "upload");
    DevicePort port;
    const DeviceBuffer memory(wave.device_bytes);
    auto* const base = memory.as<std::byte>();
    std::vector<BlockWork> blocks;
    int steps = 0;
    for (const Wave::Member& member : wave.members) {
      const Job& job = jobs[member.job];
      job.upload(port, base + member.memory_offset);
      for (int team = 0; team < job.extent.teams; ++team) {
        std::byte* scratch = wave.scratch_is_shared
                                 ? nullptr
                                 : base + member.scratch_offset + team * job.scratch_bytes;
        blocks.push_back({base + member.memory_offset, scratch, team, job.extent.steps});
      }
      steps = std::max(steps, job.extent.steps);
    }
    const DeviceBuffer table(blocks.size() * sizeof(BlockWork));
    port.write(table.as<BlockWork>(), blocks);

    stage.emplace("slices");
    on_progress(0);
    run_in_slices(steps, limits_.slice_steps, [&](int begin, int end) {
      const BlockWork* work = table.as<BlockWork>();
      void* arguments[] = {&work, &begin, &end};
      check(cudaLaunchKernel(entry, dim3(static_cast<unsigned>(blocks.size())), dim3(kBlockThreads),
                             arguments, wave.shared_bytes, nullptr),
            "launch " + kernel);
      check(cudaDeviceSynchronize(), "finish " + kernel);
      double done = 0;
      for (const Wave::Member& member : wave.members)
        done += share_of(jobs[member.job], begin, end);
      on_progress(done);
    });
    stage.emplace("collect");
    for (const Wave::Member& member : wave.members) {
      jobs[member.job].collect(port, base + member.memory_offset);
    }
  }

  LaunchLimits limits_;
  cudaDeviceProp device_;
  bool tf32_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& limits, Precision precision) {
  return std::make_unique<CudaBackend>(limits, precision);
}

}  // namespace tacit
