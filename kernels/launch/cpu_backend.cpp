// The CPU launcher. It runs one job at a time on the calling thread, so memory follows threads.
// Only a job in lockstep takes more threads, where the backend has some to spare.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "core/cpu_team.h"
#include "core/stop_scope.h"
#include "kernels/launch/backend.h"
#include "kernels/launch/cpu_lockstep.h"
#include "kernels/launch/plan.h"

namespace tacit {
namespace {

class HostPort final : public Port {
 public:
  // Sorts, then counts repeats. A dense histogram would mostly hold zeros.
  Histogram histogram(std::int32_t* keys, std::size_t count, std::int32_t /*bins*/) override {
    thrust::sort(thrust::host, keys, keys + count);
    Histogram found;
    for (const std::int32_t key : std::span(keys, count)) {
      if (found.keys.empty() || found.keys.back() != key) {
        found.keys.push_back(key);
        found.counts.push_back(0);
      }
      ++found.counts.back();
    }
    return found;
  }

 private:
  void write_bytes(void* target, std::span<const std::byte> bytes) override {
    std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(target));
  }

  void read_bytes(const void* source, std::span<std::byte> bytes) override {
    std::copy_n(static_cast<const std::byte*>(source), bytes.size(), bytes.begin());
  }
};

// Aligned by hand: glibc's aligned_alloc fragments the heap, and a long sweep's memory then grows.
class HostBuffer {
 public:
  explicit HostBuffer(std::size_t bytes) : block_(new std::byte[bytes + Arena::kAlignment]) {
#ifdef __SANITIZE_ADDRESS__
    std::memset(get(), 0xFF, bytes);  // NaN, so that a read before the first write shows.
#endif
  }

  std::byte* get() const {
    const auto address = reinterpret_cast<std::uintptr_t>(block_.get());
    return block_.get() + (round_up<std::uintptr_t>(address, Arena::kAlignment) - address);
  }

 private:
  std::unique_ptr<std::byte[]> block_;
};

// Adam's moments of a dead unit decay into denormals, which cost x86 a hundred cycles each.
// The GPU flushes them too.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

// Counts some threads as busy while it lives.
class BusyThreads {
 public:
  // Takes as many as keep the count within `limit`, and `most` at most.
  BusyThreads(std::atomic<int>& busy, int most, int limit = INT32_MAX) : busy_(busy) {
    int before = busy;
    do {
      count_ = std::clamp(limit - before, 0, most);
    } while (!busy.compare_exchange_weak(before, before + count_));
  }
  ~BusyThreads() { busy_ -= count_; }
  BusyThreads(const BusyThreads&) = delete;
  BusyThreads& operator=(const BusyThreads&) = delete;

  int count() const { return count_; }

 private:
  std::atomic<int>& busy_;
  int count_ = 0;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(InstructionSet instructions, const LaunchLimits& limits, Precision precision,
             int threads)
      : instructions_(instructions),
        limits_(limits),
        is_bf16_(precision == Precision::kBf16),
        threads_(threads) {}

  std::string name() const override { return "cpu"; }
  std::string device() const override {
    std::string set = instructions_ == InstructionSet::kAvx512 ? "AVX-512"
                      : instructions_ == InstructionSet::kAvx2 ? "AVX2 and FMA"
                                                               : "portable SIMD";
    if (!is_bf16_) return set;
    return set + (has_bf16_instructions(instructions_) ? ", BF16" : ", emulated BF16");
  }
  int wave_size() const override { return 1; }

 private:
  int row_padding() const override { return CpuTeam::kRowPadding; }

  CpuEntry find_entry(const std::string& kernel) const {
#ifdef __x86_64__
    if (instructions_ == InstructionSet::kAvx512) return avx512_entry(kernel.c_str());
    if (instructions_ == InstructionSet::kAvx2) return avx2_entry(kernel.c_str());
#endif
    return portable_entry(kernel.c_str());
  }

  const CpuPasses& passes_for(const Job& job) const {
    const bool rounds = is_bf16_ && job.may_round;
#ifdef __x86_64__
    if (rounds && has_bf16_instructions(instructions_)) return avx512_bf16_passes();
    if (!rounds && instructions_ == InstructionSet::kAvx512) return avx512_passes();
    if (instructions_ >= InstructionSet::kAvx2) return rounds ? avx2_bf16_passes() : avx2_passes();
#endif
    return rounds ? portable_bf16_passes() : portable_passes();
  }

  void run_jobs(std::string_view kernel, const LateKernel* code, std::span<const Job> jobs,
                const OnProgress& on_progress) override {
    const BusyThreads caller(busy_, 1);
    const CpuCode entry =
        code != nullptr ? code->on_cpu(instructions_) : find_entry(std::string(kernel));
    if (!entry) throw std::logic_error(std::string(kernel) + " is not in kernels/launch/table.h");
    HostPort port;
    for (const Job& job : jobs) {
      const HostBuffer memory(job.memory_bytes);
      std::vector<HostBuffer> scratches;  // One for each thread.
      const auto advance = [&](int thread, int begin, int end, int team) {
        [[maybe_unused]] const FlushDenormals flush;
        entry(memory.get(), scratches[thread].get(),
              {begin, end, team, stop_if_requested, &passes_for(job)});
      };
      job.upload(port, memory.get());
      on_progress(0);
      run_in_slices(job.extent, limits_.slice_steps, [&](int begin, int end) {
        const int teams = job.extent.teams;
        const BusyThreads helpers(busy_, job.extent.in_lockstep ? teams - 1 : 0, threads_);
        while (std::ssize(scratches) <= helpers.count()) scratches.emplace_back(job.scratch_bytes);
        if (job.extent.in_lockstep) {
          run_in_lockstep(
              begin, end, teams, 1 + helpers.count(),
              [&](int thread, int step, int team) { advance(thread, step, step + 1, team); });
        } else {
          for (int team = 0; team < teams; ++team) advance(0, begin, end, team);
        }
        on_progress(share_of(job, begin, end));
      });
      job.collect(port, memory.get());
    }
  }

  InstructionSet instructions_;
  LaunchLimits limits_;
  bool is_bf16_;
  int threads_;
  std::atomic<int> busy_ = 0;
};

InstructionSet supported_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq");
    return wide ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
  }
#endif
  return InstructionSet::kPortable;
}

InstructionSet allowed_instruction_set() {
  const char* text = std::getenv("TACIT_SIMD");
  const std::string name = text == nullptr ? "" : text;
  if (name.empty() || name == "avx512") return InstructionSet::kAvx512;
  if (name == "avx2") return InstructionSet::kAvx2;
  if (name == "portable") return InstructionSet::kPortable;
  throw std::invalid_argument("TACIT_SIMD: '" + name + "' is not portable, avx2 or avx512");
}

}  // namespace

InstructionSet best_instruction_set() {
  return std::min(supported_instruction_set(), allowed_instruction_set());
}

bool has_bf16_instructions([[maybe_unused]] InstructionSet instructions) {
#ifdef __x86_64__
  return instructions == InstructionSet::kAvx512 && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

std::unique_ptr<Backend> make_cpu_backend(InstructionSet instructions, const LaunchLimits& limits,
                                          Precision precision, int threads) {
  return std::make_unique<CpuBackend>(instructions, limits, precision, threads);
}

}  // namespace tacit
