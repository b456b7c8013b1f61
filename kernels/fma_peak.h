// Nothing but independent multiply-adds in registers: the peak that the benchmark compares with.
// `values` is [team][128], and each value starts 12 chains of 1,024 multiply-adds a step.
#pragma once

#include "core/lanes.h"
#include "kernels/kernel.h"

namespace tacit {

struct FmaPeak {
  static constexpr const char* kName = "fma-peak";
  static constexpr int kValues = 128;  // Per team.
  static constexpr int kChains = 12;
  static constexpr int kRounds = 1024;
  static constexpr double kFlopsPerTeamStep = 2.0 * kValues * kChains * kRounds;

  struct Settings {
    Extent extent;
    float factor = 0.999F;
    float term = 0.001F;
  };
  struct Task {
    Settings settings;
  };
  struct Memory {
    float* values;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : values(arena.take<float>(std::size_t{kValues} * settings.extent.teams)) {}
  };
  using Scratch = NoScratch;
  using Result = double;  // The mean value, which keeps the work from being optimised away.

  static Extent extent(const Settings& settings) { return settings.extent; }
  static void upload(Port& /*port*/, const Task& /*task*/, const Memory& /*memory*/) {}

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& /*scratch*/, Slice slice) {
    team.each_wide(kValues, [&]<class Wide>(int lane, Wide /*lanes*/) {
      const Wide factor = splat<Wide>(settings.factor);
      const Wide term = splat<Wide>(settings.term);
      float* slot = &memory.values[slice.team * kValues + lane];
      Wide mean = slice.begin == 0 ? Wide{} : load<Wide>(slot);
      for (int step = slice.begin; step < slice.end; ++step) {
        Wide chains[kChains];
        TACIT_UNROLL
        for (int k = 0; k < kChains; ++k) chains[k] = mean + to_real(k);
        TACIT_UNROLL_BY_4
        for (int round = 0; round < kRounds; ++round) {
          TACIT_UNROLL
          for (Wide& chain : chains) chain = chain * factor + term;
        }
        mean = Wide{};
        TACIT_UNROLL
        for (const Wide chain : chains) mean += chain * (1.0F / kChains);
      }
      store(slot, mean);
    });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const std::size_t count = std::size_t{kValues} * settings.extent.teams;
    return port.sum(memory.values, count) / static_cast<double>(count);
  }
};

}  // namespace tacit
