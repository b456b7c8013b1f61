// How jobs are cut into waves and slices. Plain functions, free of any CUDA call.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/launch/backend.h"

namespace tacit {

// Jobs that are in device memory together, and advance in the same launches.
struct Wave {
  struct Member {
    std::size_t job;
    std::size_t memory_offset;
    std::size_t scratch_offset;  // Of its first team, where the scratch is global.
  };

  bool scratch_is_shared = false;
  bool may_round = false;
  std::size_t shared_bytes = 0;  // Per block.
  std::size_t device_bytes = 0;
  Extent extent{0, 0};  // The most steps and warm-up of any member, and the teams of all.
  std::vector<Member> members = {};
};

// Jobs whose scratch passes `shared_limit` go into waves of their own, with a global workspace. A
// wave's jobs are also alike in whether they may round, and whether they are in lockstep.
// Throws if one job alone needs more than `device_limit`.
std::vector<Wave> plan_waves(std::span<const Job> jobs, std::size_t device_limit,
                             std::size_t shared_limit);

// Calls advance(begin, end) until all steps are done. Unless `fixed_steps` is set, a slice takes at
// most about a tenth of a second: short enough for progress, Ctrl-C and a display's watchdog.
void run_in_slices(const Extent& extent, int fixed_steps,
                   const std::function<void(int, int)>& advance);

// The share of a job that a slice covers.
double share_of(const Job& job, int begin, int end);

}  // namespace tacit
