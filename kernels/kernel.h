// What a kernel is. Each is a struct, written once for both backends, with:
//
//   kName      its name, which is unique
//   Settings   plain data, copied to the head of the job's memory
//   Task       a `settings` member and any input arrays, on the host
//   Memory     arrays that last for the whole job; global memory on a GPU
//   Scratch    arrays that last for one slice; shared memory on a GPU, where they fit
//   Result     what the host gets back
//   extent()   how many steps the job takes, and how many teams share it
//   upload()   writes the task's arrays into Memory
//   advance()  runs a slice of the steps, on a team
//   collect()  makes the Result from Memory
//
// A GPU's launcher rehearses upload() and collect(), the latter on zeros, to learn which arrays
// they move. What collect() reads must therefore not depend on what it finds.
//
// A kernel with nets also has main_net(settings), the one whose widths decide its Scratch. One that
// runs long on each team sets kTakesWideBlocks, and may set kTakesBf16 and kTakesTf32. A learner
// with a guarantee must not round: one example could then move a sum of clipped gradients by more
// than the clip. Where only some of its jobs have a guarantee, may_round(settings) tells the
// others.
//
// Memory and Scratch start undefined. A result must not depend on how the steps are sliced.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/arena.h"

namespace tacit {

struct Extent {
  int steps = 1;
  int teams = 1;
  int warm_up = 0;  // The first so many steps do not learn, and take far less time than the rest.
  bool has_long_steps = false;  // One step may fill a slice, so the first slice is one step.
  // No team begins a step until all have ended the one before, and each is given one step at a
  // time.
  bool in_lockstep = false;
};

struct CpuPasses;

struct Slice {
  int begin = 0;
  int end = 0;
  int team = 0;                       // Which of the job's teams this is.
  void (*stop_check)() = nullptr;     // For a CPU's team, which a stop can end within the slice.
  const CpuPasses* passes = nullptr;  // For the same team, if it is Linked.
};

// The distinct keys in rising order, and how often each came up.
struct Histogram {
  std::vector<std::int32_t> keys;
  std::vector<std::int32_t> counts;
};

// The host's access to a job's memory, which may be on a device.
class Port {
 public:
  virtual ~Port() = default;

  template <class T, class Values>
  void write(T* target, const Values& values) {
    static_assert(sizeof(T) % 4 == 0, "a card's transfers are of whole words");
    write_bytes(target, std::as_bytes(std::span<const T>(values)));
  }

  template <class T>
  std::vector<T> read(const T* source, std::size_t count) {
    static_assert(sizeof(T) % 4 == 0, "a card's transfers are of whole words");
    std::vector<T> values(count);
    read_bytes(source, std::as_writable_bytes(std::span(values)));
    return values;
  }

  template <class T>
  double sum(const T* source, std::size_t count) {
    const std::vector<T> values = read(source, count);
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  // Keys lie below `bins`, which is at most 2^30. It may reorder them.
  virtual Histogram histogram(std::int32_t* keys, std::size_t count, std::int32_t bins) = 0;

 private:
  virtual void write_bytes(void* target, std::span<const std::byte> bytes) = 0;
  virtual void read_bytes(const void* source, std::span<std::byte> bytes) = 0;
};

template <class Kernel>
constexpr bool kIsWide = requires {
  Kernel::kTakesWideBlocks;
};

template <class Kernel>
constexpr bool kHasBf16 = requires {
  requires Kernel::kTakesBf16;
};

// For a kernel that needs no scratch.
struct NoScratch {
  template <class Settings>
  TACIT_INLINE NoScratch(Arena& /*arena*/, const Settings& /*settings*/) {}
};

// Splits independent instances over teams. Arrays of instances hold `padded()` elements.
struct Tiling {
  int instances;
  int per_team;

  TACIT_INLINE int teams() const { return divide_up(instances, per_team); }
  TACIT_INLINE int padded() const { return teams() * per_team; }
  TACIT_INLINE int first(const Slice& slice) const { return slice.team * per_team; }
};

// Where both backends enter a kernel.
template <class Kernel, class Team>
TACIT_TEAM void advance_job(Team team, std::byte* memory, std::byte* scratch, Slice slice) {
  if constexpr (requires { team.stop_check; }) team.stop_check = slice.stop_check;
  if constexpr (requires { team.passes; }) team.passes = slice.passes;
  Arena lasting(memory);
  const auto& settings = *lasting.take<typename Kernel::Settings>(1);
  Arena quick(scratch, Team::kRowPadding);
  Kernel::advance(team, settings, typename Kernel::Memory(lasting, settings),
                  typename Kernel::Scratch(quick, settings), slice);
}

// How to write a kernel for a world that is not built in: its header, and its type in terms of Env.
struct KernelTemplate {
  const char* header;
  const char* type;
};

template <class... Kernels>
struct KernelList {};

}  // namespace tacit
