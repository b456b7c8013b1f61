// The CUDA launcher. The tests compile this same file against the block emulator.
#include <algorithm>
#include <optional>
#include <set>

#include <nvtx3/nvToolsExt.h>

#include "kernels/launch/backend.h"
#include "kernels/launch/cuda_device.h"
#include "kernels/launch/cuda_entries.h"
#include "kernels/launch/cuda_transfer.h"
#include "kernels/launch/plan.h"

namespace tacit {
namespace {

// Names a stretch of the timeline in Nsight.
class Range {
 public:
  explicit Range(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~Range() { nvtxRangePop(); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

std::size_t lowered(std::size_t own, std::size_t asked) {
  return asked > 0 ? std::min(own, asked) : own;
}

Products products_of(Precision precision) {
  if (precision == Precision::kFp32) return Products::kFp32;
  return precision == Precision::kTf32 ? Products::kTf32 : Products::kBf16;
}

std::vector<BlockWork> blocks_of(const Wave& wave, std::span<const Job> jobs, std::byte* memory) {
  std::vector<BlockWork> blocks;
  for (const Wave::Member& member : wave.members) {
    const Job& job = jobs[member.job];
    for (int team = 0; team < job.extent.teams; ++team) {
      std::byte* scratch = wave.scratch_is_shared
                               ? nullptr
                               : memory + member.scratch_offset + team * job.scratch_bytes;
      blocks.push_back({memory + member.memory_offset, scratch, team, job.extent.steps});
    }
  }
  return blocks;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(std::shared_ptr<CudaDevice> device, const LaunchLimits& limits, Precision precision,
              const OnNotice& on_notice)
      : device_(std::move(device)),
        card_(device_->properties),
        limits_(limits),
        on_notice_(on_notice ? on_notice : [](const std::string& /*notice*/) {}),
        products_(products_of(precision)) {
    device_->begin_call(precision, on_notice_);
  }
  ~CudaBackend() override { device_->end_call(); }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  std::string name() const override { return "cuda"; }
  std::string device() const override {
    return std::string(card_.name) + ", sm_" + std::to_string(device_->architecture()) +
           (products_ == Products::kFp32   ? ""
            : products_ == Products::kTf32 ? ", TF32"
                                           : ", BF16");
  }

  // Whole rounds at 2, 3, 4 or 6 blocks per multiprocessor, and few enough that the host attacks
  // one wave's policies while the next wave trains.
  int wave_size() const override {
    return static_cast<int>(
        lowered(std::size_t{12} * card_.multiProcessorCount, limits_.wave_size));
  }

  Occupancy occupancy(const std::string& kernel, std::size_t scratch_bytes) const override {
    const bool shared = scratch_bytes <= shared_limit();
    const CudaEntry entry = prepare(kernel, built_in(kernel, shared, products_));
    const std::size_t bytes = shared ? scratch_bytes : 0;
    return {attributes_of(entry).numRegs,
            resident_blocks(entry, block_threads(entry, wave_size(), bytes), bytes)};
  }

  const float* address_of(const SharedFloats& array) override {
    return array.on_card([&] {
      const auto copy =
          std::make_shared<CudaBuffer>(std::max<std::size_t>(array.values().size_bytes(), 4));
      upload_jobs(
          1,
          [&](std::size_t /*job*/, Port& port) { port.write(copy->as<float>(), array.values()); },
          CudaStream(), device_->pools);
      return std::shared_ptr<const float>(copy, copy->as<float>());
    });
  }

 private:
  int row_padding() const override { return kBlockRowPadding; }
  bool packs_nets() const override { return products_ == Products::kBf16; }

  std::size_t shared_limit() const {
    return lowered(card_.sharedMemPerBlockOptin - kBlockHeaderBytes, limits_.shared_bytes);
  }

  static int resident_blocks(CudaEntry entry, int threads, std::size_t scratch_bytes) {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry, threads,
                                                        kBlockHeaderBytes + scratch_bytes),
          "find a kernel's occupancy");
    return blocks;
  }

  static cudaFuncAttributes attributes_of(CudaEntry entry) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, tacit::address_of(entry)), "inspect a kernel");
    return attributes;
  }

  // The widest block that keeps as many on a multiprocessor as an ordinary one would. Where blocks
  // would wait for room, the narrowest keeps as many warps at work, with fewer at each barrier.
  int block_threads(CudaEntry entry, int blocks, std::size_t shared_bytes) const {
    const int most = attributes_of(entry).maxThreadsPerBlock;
    if (limits_.block_threads > 0) return std::min(limits_.block_threads, most);
    if (most <= kBlockThreads) return most;
    const int room = resident_blocks(entry, kBlockThreads, shared_bytes);
    const int waiting = divide_up(blocks, card_.multiProcessorCount);
    if (waiting > room && resident_blocks(entry, kNarrowestBlock, shared_bytes) >= 2 * room)
      return kNarrowestBlock;
    // A small wave leaves half of each multiprocessor to the waves of other streams.
    const int wanted = std::min(room, std::max(waiting, 2));
    for (const int threads : {kWidestBlock, kWidestBlock / 2}) {
      if (threads <= most && resident_blocks(entry, threads, shared_bytes) >= wanted)
        return threads;
    }
    return kBlockThreads;
  }

  static CudaEntry built_in(const std::string& kernel, bool shared, Products products) {
    return cuda_entry(kernel, shared ? ScratchSpace::kShared : ScratchSpace::kGlobal, products);
  }

  // The allowance is always the card's whole, since other threads launch the same function.
  CudaEntry prepare(const std::string& kernel, CudaEntry entry) const {
    check(
        cudaFuncSetAttribute(tacit::address_of(entry), cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(card_.sharedMemPerBlockOptin)),
        "reserve shared memory for " + kernel);
    return entry;
  }

  void run_jobs(std::string_view name, const LateKernel* code, std::span<const Job> jobs,
                const OnProgress& on_progress) override {
    const std::string kernel(name);
    const std::size_t device_limit = lowered(device_->pools.waves.limit(), limits_.wave_bytes);
    for (const Wave& wave : plan_waves(jobs, device_limit, shared_limit())) {
      const bool shared = wave.scratch_is_shared;
      if (!shared) announce_fallback(kernel, jobs[wave.members[0].job]);
      const Products products = shared && wave.may_round ? products_ : Products::kFp32;
      const GpuForm form{device_->architecture(), shared, products == Products::kBf16};
      const CudaEntry entry = code != nullptr ? device_->libraries.load(code->on_gpu(form))
                                              : built_in(kernel, shared, products);
      run_wave(kernel, prepare(kernel, entry), wave, jobs, on_progress);
    }
  }

  void announce_fallback(const std::string& kernel, const Job& job) {
    const std::lock_guard lock(announced_mutex_);
    if (!announced_.insert(kernel).second) return;
    std::string widths;
    for (const int width : job.widths_within(shared_limit())) {
      widths += (widths.empty() ? "" : ", ") + std::to_string(width);
    }
    on_notice_("a run of " + kernel + " needs " +
               std::to_string(divide_up<std::size_t>(job.scratch_bytes, 1024)) +
               " KiB of shared memory, and a block of the " + card_.name + " has " +
               std::to_string(shared_limit() / 1024) +
               " KiB. Such runs work in global memory, which is slower" +
               (products_ != Products::kFp32 ? " and stays in FP32. " : ". ") +
               (widths.empty() ? "Only a smaller world or batch would fit"
                               : "Hidden widths of [" + widths + "] would fit"));
  }

  void run_wave(const std::string& kernel, CudaEntry entry, const Wave& wave,
                std::span<const Job> jobs, const OnProgress& on_progress) {
    const Range whole(kernel);
    const CudaStream stream;
    const BufferPool::Loan memory =
        device_->pools.waves.borrow(wave.device_bytes + sizeof(BlockWork) * wave.extent.teams);
    auto* const table = reinterpret_cast<BlockWork*>(memory.get() + wave.device_bytes);

    std::optional<Range> stage(std::in_place, "upload");
    const std::vector<BlockWork> blocks = blocks_of(wave, jobs, memory.get());
    const auto upload = [&](std::size_t index, Port& port) {
      const Wave::Member& member = wave.members[index];
      if (index == 0) port.write(table, blocks);
      jobs[member.job].upload(port, memory.get() + member.memory_offset);
    };
    upload_jobs(wave.members.size(), upload, stream, device_->pools);

    stage.emplace("slices");
    const LaunchShape shape{blocks.size(),
                            block_threads(entry, wave.extent.teams, wave.shared_bytes),
                            kBlockHeaderBytes + wave.shared_bytes};
    on_progress(0);
    run_in_slices(wave.extent, limits_.slice_steps, [&](int begin, int end) {
      const Range slice(begin < wave.extent.warm_up ? "warm-up" : "steps");
      // The end of a launch is the barrier between the blocks of a job.
      const int steps = wave.extent.in_lockstep ? 1 : end - begin;
      for (int first = begin; first < end; first += steps)
        stream.launch(kernel, entry, shape, table, first, first + steps);
      stream.finish(kernel);
      double done = 0;
      for (const Wave::Member& member : wave.members)
        done += share_of(jobs[member.job], begin, end);
      on_progress(done);
    });

    stage.emplace("collect");
    const auto collect = [&](std::size_t index, Port& port) {
      const Wave::Member& member = wave.members[index];
      jobs[member.job].collect(port, memory.get() + member.memory_offset);
    };
    collect_jobs(wave.members.size(), collect, stream, device_->pools);
  }

  std::shared_ptr<CudaDevice> device_;
  const cudaDeviceProp& card_;
  LaunchLimits limits_;
  OnNotice on_notice_;
  Products products_;
  std::mutex announced_mutex_;
  std::set<std::string> announced_;  // Kernels whose fallback has been told.
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& limits, Precision precision,
                                           const OnNotice& on_notice) {
  return std::make_unique<CudaBackend>(std::make_shared<CudaDevice>(), limits, precision,
                                       on_notice);
}

std::unique_ptr<Backend> kept_cuda_backend(Precision precision, const OnNotice& on_notice) {
  // Never destroyed, because CUDA's runtime may have ended first when the process exits.
  static const auto& device = *new std::shared_ptr(std::make_shared<CudaDevice>());
  return std::make_unique<CudaBackend>(device, LaunchLimits{}, precision, on_notice);
}

}  // namespace tacit
