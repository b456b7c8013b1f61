#include "kernels/launch/plan.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>

namespace tacit {
namespace {

constexpr int kFirstSliceSteps = 8;

int next_length(int length, double seconds) {
  constexpr double kTargetSeconds = 0.1;
  constexpr double kMaxGrowth = 4;
  constexpr double kLongest = 256;
  const double growth = std::min(kTargetSeconds / seconds, kMaxGrowth);
  return static_cast<int>(std::clamp(length * growth, 1.0, kLongest));
}

}  // namespace

std::vector<Wave> plan_waves(std::span<const Job> jobs, std::size_t device_limit,
                             std::size_t shared_limit) {
  std::vector<Wave> waves;
  std::map<std::tuple<bool, bool, bool>, std::size_t> open_waves;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    const bool shared = job.scratch_bytes <= shared_limit;
    const std::size_t bytes =
        job.memory_bytes + (shared ? 0 : job.scratch_bytes * job.extent.teams);
    if (bytes > device_limit) {
      throw std::runtime_error("one run needs " + std::to_string(bytes >> 20U) +
                               " MiB of device memory, and " + std::to_string(device_limit >> 20U) +
                               " MiB are free");
    }
    const auto [open, is_first] =
        open_waves.try_emplace({shared, job.may_round, job.extent.in_lockstep});
    if (is_first || waves[open->second].device_bytes + bytes > device_limit) {
      open->second = waves.size();
      waves.push_back({.scratch_is_shared = shared, .may_round = job.may_round});
    }
    Wave& wave = waves[open->second];
    wave.members.push_back({index, wave.device_bytes, wave.device_bytes + job.memory_bytes});
    wave.device_bytes += bytes;
    wave.extent = {std::max(wave.extent.steps, job.extent.steps),
                   wave.extent.teams + job.extent.teams,
                   std::max(wave.extent.warm_up, job.extent.warm_up), job.extent.has_long_steps,
                   job.extent.in_lockstep};
    if (shared) wave.shared_bytes = std::max(wave.shared_bytes, job.scratch_bytes);
  }
  return waves;
}

void run_in_slices(const Extent& extent, int fixed_steps,
                   const std::function<void(int, int)>& advance) {
  using Clock = std::chrono::steady_clock;
  int length = fixed_steps > 0 ? fixed_steps : extent.has_long_steps ? 1 : kFirstSliceSteps;
  for (int begin = 0; begin < extent.steps;) {
    // The warm-up says nothing of an update's time, so the first update is a slice of its own.
    const bool warms_up = fixed_steps == 0 && begin < extent.warm_up;
    const int end = begin + std::min(length, (warms_up ? extent.warm_up : extent.steps) - begin);
    const auto started = Clock::now();
    advance(begin, end);
    const std::chrono::duration<double> seconds = Clock::now() - started;
    if (fixed_steps == 0) length = end == extent.warm_up ? 1 : next_length(length, seconds.count());
    begin = end;
  }
}

double share_of(const Job& job, int begin, int end) {
  const int steps = job.extent.steps;
  return 1.0 * (std::min(end, steps) - std::min(begin, steps)) / steps;
}

}  // namespace tacit
