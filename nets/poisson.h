// Poisson sampling: each record joins a batch on its own, with one probability. That is what the
// accountant assumes. The gaps between chosen records are geometric, so the cost follows the batch.
#pragma once

#include "core/random.h"

namespace tacit {

constexpr int kPoissonChunk = 128;

// A chunk's gaps, each at most the number of records, must add up within an int.
constexpr int kMaxPoissonRecords = 10'000'000;

// Calls visit(record) for each chosen record, in any order. A batch of any size is worked through
// in chunks and never cut short. `positions` holds kPoissonChunk integers.
template <class Team, class Visit>
TACIT_TEAM void each_poisson_sample(Team team, const Stream& stream, int records, int expected,
                                    std::int32_t* positions, Visit visit) {
  using Real = typename Team::Real;
  constexpr int kDraws = kPoissonChunk / 4;
  const float gap_scale =
      expected < records ? 1.0F / log1pf(-to_real(expected) / to_real(records)) : 0.0F;
  for (int last = -1, first_draw = 0; last + 1 < records; first_draw += kDraws) {
    team.each_lane(kDraws, [&](int i) {
      const auto draw = stream.draw(count_from<typename Team::Int>(first_draw + i));
      const auto put_gap = [&](int part, auto word) {
        const Real skipped = natural_log(unit_uniform(word)) * gap_scale;
        store(&positions[part * kDraws + i],
              to_int(at_most(skipped, splat<Real>(to_real(records)))) + 1);
      };
      put_gap(0, draw.x);
      put_gap(1, draw.y);
      put_gap(2, draw.z);
      put_gap(3, draw.w);
    });
    team.scan(positions, kPoissonChunk);
    const int reach = positions[kPoissonChunk - 1];
    team.each(kPoissonChunk, [&](int i) {
      if (last + positions[i] < records) visit(last + positions[i]);
    });
    last += reach;
  }
}

}  // namespace tacit
