// The noise of dqn-dp-fn, after Wang and Hegde 2019: per action, a path of a Gaussian process over
// the state index, with covariance deviation^2 exp(-beta |s - s'|).
#pragma once

#include "core/arena.h"
#include "core/random.h"

namespace tacit {

struct FunctionalNoise {
  float deviation = 0;  // 0 turns it off.
  float beta = 1;

  TACIT_INLINE bool is_on() const { return deviation > 0; }

  // Fills `rows` unpadded rows with a path each. This covariance is Markov, so a value is a share
  // of the one before it plus fresh noise.
  template <class Team>
  TACIT_TEAM void draw(Team team, const Stream& stream, const Matrix& paths, int rows) const {
    const int count = rows * paths.columns;
    team.each(count, [&](int i) { paths.data[i] = 0.0F; });
    team.add_normals(paths.data, count, deviation, stream);
    const float kept = exponential(-beta);
    const float fresh = square_root(-expm1f(-2 * beta));
    team.each(rows, [&](int row) {
      float* path = paths.at(row);
      float value = path[0];
      for (int state = 1; state < paths.columns; ++state) {
        path[state] = value = kept * value + fresh * path[state];
      }
    });
  }
};

}  // namespace tacit
