// Runs kernels, on the CPU or on a GPU.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "kernels/launch/cpu_entries.h"
#include "kernels/launch/no_gpu.h"
#include "kernels/launch/shared_floats.h"
#include "tacit/context.h"

namespace tacit {

// One task of one kernel, with its types erased.
struct Job {
  Extent extent;
  std::size_t memory_bytes = 0;
  std::size_t scratch_bytes = 0;  // Per team.
  std::function<void(Port&, std::byte* memory)> upload;
  std::function<void(Port&, std::byte* memory)> collect;
  // The hidden widths with which its scratch would take at most so many bytes; empty if none would.
  std::function<std::vector<int>(std::size_t bytes)> widths_within = {};
  bool may_round = false;  // Whether it takes the backend's precision, or stays in FP32.
};

// Hears, after each slice, how many more tasks' worth of work is done. It may throw to cancel.
using OnProgress = std::function<void(double tasks)>;

// Overrides for tests and profiling. Zero leaves the choice to the backend; none changes a result.
struct LaunchLimits {
  int slice_steps = 0;
  std::size_t wave_bytes = 0;
  std::size_t shared_bytes = 0;
  int block_threads = 0;
  int wave_size = 0;  // Of a card; at least 2.
};

struct Occupancy {
  int registers = 0;  // Per thread.
  int blocks = 0;     // Per multiprocessor.
};

enum class InstructionSet { kPortable, kAvx2, kAvx512 };

using CpuCode = std::function<std::remove_pointer_t<CpuEntry>>;

struct GpuForm {
  int architecture;  // Such as 90.
  bool scratch_is_shared = true;
  bool is_bf16 = false;
};

// The code of a kernel that is not built in. Any number of threads may ask for it at once.
class LateKernel {
 public:
  static constexpr const char* kEntryName = "tacit_kernel";

  virtual ~LateKernel() = default;

  virtual CpuCode on_cpu(InstructionSet instructions) const = 0;
  // A cubin with a function of that name.
  virtual std::string on_gpu(const GpuForm& form) const = 0;
};

// Any number of threads may use one at once. A GPU gives each call a stream, so calls overlap.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;    // "cpu" or "cuda".
  virtual std::string device() const = 0;  // The hardware, and what decides the bits of a result.

  // How many tasks to pass at once. With 1, each host thread is a team of its own.
  virtual int wave_size() const = 0;
  bool is_device() const { return wave_size() > 1; }

  // Zeros on the CPU.
  virtual Occupancy occupancy(const std::string& /*kernel*/, std::size_t /*scratch_bytes*/) const {
    return {};
  }

  // Where this backend's kernels find the array, for as long as the array lives.
  virtual const float* address_of(const SharedFloats& array) { return array.values().data(); }

  // `code` takes the place of the built-in kernel's.
  template <class Kernel>
  std::vector<typename Kernel::Result> run(const std::vector<typename Kernel::Task>& tasks,
                                           const OnProgress& on_progress = {},
                                           const LateKernel* code = nullptr);

 private:
  virtual int row_padding() const = 0;
  virtual bool packs_nets() const { return false; }
  virtual void run_jobs(std::string_view kernel, const LateKernel* code, std::span<const Job> jobs,
                        const OnProgress& on_progress) = 0;
};

// The best that this CPU has, and at most the one that the environment variable TACIT_SIMD names.
InstructionSet best_instruction_set();

// Without them BF16 is emulated.
bool has_bf16_instructions(InstructionSet instructions = best_instruction_set());

// A job in lockstep takes those of the `threads` that no other call of the backend is using.
// The precision is FP32 or BF16.
std::unique_ptr<Backend> make_cpu_backend(InstructionSet instructions = best_instruction_set(),
                                          const LaunchLimits& limits = {},
                                          Precision precision = Precision::kFp32, int threads = 1);

// Hears, once each, why the card will be slower than it could be.
using OnNotice = std::function<void(const std::string& notice)>;

// Throws NoGpu.
std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& limits = {},
                                           Precision precision = Precision::kFp32,
                                           const OnNotice& on_notice = {});

// As make_cuda_backend, but all such backends of a process share their buffers and loaded kernels,
// so only the first pays for opening the card.
std::unique_ptr<Backend> kept_cuda_backend(Precision precision = Precision::kFp32,
                                           const OnNotice& on_notice = {});

template <class Kernel>
bool may_round([[maybe_unused]] const typename Kernel::Settings& settings) {
  if constexpr (requires { Kernel::may_round(settings); }) return Kernel::may_round(settings);
  return kHasBf16<Kernel>;
}

template <class Kernel>
std::size_t scratch_bytes(const typename Kernel::Settings& settings, int row_padding,
                          bool packs_nets = false) {
  Arena arena(nullptr, row_padding, packs_nets && may_round<Kernel>(settings));
  static_cast<void>(typename Kernel::Scratch(arena, settings));
  return arena.used();
}

template <class Kernel>
std::size_t memory_bytes(const typename Kernel::Settings& settings) {
  Arena arena(nullptr);
  arena.take<typename Kernel::Settings>(1);
  static_cast<void>(typename Kernel::Memory(arena, settings));
  return arena.used();
}

// Narrows all hidden layers alike.
template <class Kernel>
std::vector<int> widths_within(typename Kernel::Settings settings, std::size_t bytes,
                               int row_padding, bool packs_nets) {
  if constexpr (requires { Kernel::main_net(settings); }) {
    auto& net = Kernel::main_net(settings);
    const auto given = net;
    for (int percent = 99; percent > 0 && given.depth > 1; --percent) {
      std::vector<int> widths(given.depth - 1);
      for (int i = 0; i + 1 < given.depth; ++i) {
        widths[i] = divide_up(given.layers[i].outputs * percent, 100);
      }
      net = {given.layers[0].inputs, widths, given.last().outputs, given.activation, given.input};
      if (scratch_bytes<Kernel>(settings, row_padding, packs_nets) <= bytes) return widths;
    }
  }
  return {};
}

// The most that a job holds. Teams in lockstep may each have a scratch.
template <class Kernel>
std::size_t job_bytes(const typename Kernel::Settings& settings) {
  const Extent extent = Kernel::extent(settings);
  return memory_bytes<Kernel>(settings) +
         (extent.in_lockstep ? extent.teams : 1) * scratch_bytes<Kernel>(settings, 0);
}

template <class Kernel>
std::vector<typename Kernel::Result> Backend::run(const std::vector<typename Kernel::Task>& tasks,
                                                  const OnProgress& on_progress,
                                                  const LateKernel* code) {
  using Settings = typename Kernel::Settings;
  using Memory = typename Kernel::Memory;
  static_assert(std::is_trivially_copyable_v<Settings>);
  std::vector<typename Kernel::Result> results(tasks.size());
  std::vector<Job> jobs;
  jobs.reserve(tasks.size());
  for (const auto& task : tasks) {
    jobs.push_back({Kernel::extent(task.settings), memory_bytes<Kernel>(task.settings),
                    scratch_bytes<Kernel>(task.settings, row_padding(), packs_nets()),
                    [&task](Port& port, std::byte* memory) {
                      Arena arena(memory);
                      port.write(arena.take<Settings>(1), std::span(&task.settings, 1));
                      Kernel::upload(port, task, Memory(arena, task.settings));
                    },
                    [&task, &result = results[jobs.size()]](Port& port, std::byte* memory) {
                      Arena arena(memory);
                      arena.take<Settings>(1);
                      result = Kernel::collect(port, task.settings, Memory(arena, task.settings));
                    },
                    [&task, this](std::size_t bytes) {
                      return widths_within<Kernel>(task.settings, bytes, row_padding(),
                                                   packs_nets());
                    },
                    may_round<Kernel>(task.settings)});
  }
  run_jobs(
      Kernel::kName, code, jobs, on_progress ? on_progress : [](double /*tasks*/) {});
  return results;
}

}  // namespace tacit
