// Sums over an array, in an order that no team's width can change.
#pragma once

#include "core/arena.h"
#include "core/lanes.h"

namespace tacit {

// Keeps 64 partial sums in a kernel's scratch. Value i goes to part i % 64.
class Summer {
 public:
  TACIT_INLINE explicit Summer(Arena& arena) : parts_(arena.take<float>(kParts + 1)) {}

  // The sum of term(value), for every member of the team. `term` takes floats and lanes alike.
  template <class Team, class Term>
  TACIT_TEAM float sum(Team team, const float* values, int count, Term term) const {
    using Real = typename Team::Real;
    team.each_lane(kParts, [&](int part) {
      Real own{};
      int i = part;
      for (; i + kLanesOf<Real> <= count; i += kParts) own += term(load<Real>(values + i));
      store(parts_ + part, own);
      for (int lane = 0; i + lane < count; ++lane) parts_[part + lane] += term(values[i + lane]);
    });
    team.once([&] {
      float total = 0;
      for (int part = 0; part < kParts; ++part) total += parts_[part];
      parts_[kParts] = total;
    });
    return parts_[kParts];
  }

  template <class Team>
  TACIT_TEAM float squared_norm(Team team, const float* values, int count) const {
    return sum(team, values, count, [](auto value) { return value * value; });
  }

  template <class Team>
  TACIT_TEAM float norm(Team team, const float* values, int count) const {
    return square_root(squared_norm(team, values, count));
  }

 private:
  static constexpr int kParts = 64;

  float* parts_;
};

}  // namespace tacit
