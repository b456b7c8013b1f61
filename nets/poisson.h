// Poisson sampling: each record joins a batch on its own, with one probability. That is what the
// accountant assumes. The gaps between chosen records are geometric, so the cost follows the batch.
#pragma once

#include "core/random.h"

namespace tacit {

constexpr int kPoissonChunk = 128;
constexpr int kPoissonChunksAtOnce = 3;
constexpr int kPoissonPositions = kPoissonChunksAtOnce * kPoissonChunk;

// The gaps of the chunks that are drawn at once must add up within an int. Each is at most the
// number of records, and under a third of it wherever there are several chunks.
constexpr int kMaxPoissonRecords = 10'000'000;

// Calls visit(record) for each chosen record, in any order. A batch of any size is worked through
// in chunks and never cut short. `buffer` holds kPoissonPositions integers. Returns whether the
// whole batch fitted there; a second pass over that batch may then set `is_drawn`.
template <class Team, class Visit>
TACIT_TEAM bool each_poisson_sample(Team team, const Stream& stream, int records, int expected,
                                    std::int32_t* buffer, Visit visit, bool is_drawn = false) {
  using Real = typename Team::Real;
  static_assert(Team::kScanGroup == kPoissonChunk);
  constexpr int kDraws = kPoissonChunk / 4;
  // A block draws at once the chunks that it is likely to need. A CPU would only waste draws.
  const int chunks =
      kLanesOf<Real> > 1 ? 1 : minimum((expected + 32) / kPoissonChunk + 1, kPoissonChunksAtOnce);
  const float gap_scale =
      expected < records ? 1.0F / log1pf(-to_real(expected) / to_real(records)) : 0.0F;
  int done = 0;  // Chunks.
  for (int last = -1; last + 1 < records; done += chunks) {
    std::int32_t* const positions =
        buffer + (done + chunks <= kPoissonChunksAtOnce ? done * kPoissonChunk : 0);
    if (!is_drawn) {
      team.each_lane(chunks * kDraws, [&](int i) {
        const auto draw = stream.draw(count_from<typename Team::Int>(done * kDraws + i));
        const auto put_gap = [&](int part, auto word) {
          const Real skipped = natural_log(unit_uniform(word)) * gap_scale;
          store(&positions[i / kDraws * kPoissonChunk + part * kDraws + i % kDraws],
                to_int(minimum(skipped, splat<Real>(to_real(records)))) + 1);
        };
        put_gap(0, draw.x);
        put_gap(1, draw.y);
        put_gap(2, draw.z);
        put_gap(3, draw.w);
      });
      team.scan(positions, chunks);
    }
    const auto start_of = [&](int chunk) {
      int start = last;
      TACIT_UNROLL
      for (int earlier = 1; earlier <= kPoissonChunksAtOnce; ++earlier) {
        if (kLanesOf<Real> == 1 && earlier <= chunk)
          start += positions[earlier * kPoissonChunk - 1];
      }
      return start;
    };
    const int reach = start_of(chunks - 1) + positions[chunks * kPoissonChunk - 1];
    team.each(chunks * kPoissonChunk, [&](int i) {
      const int record = start_of(i / kPoissonChunk) + positions[i];
      if (record < records) visit(record);
    });
    last = reach;
  }
  return done <= kPoissonChunksAtOnce;
}

}  // namespace tacit
