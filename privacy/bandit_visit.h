// A bandit's visit has no next state. In its place it keeps the propensity of its row, to 12 binary
// digits, and how many rows its user has in that state.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tacit {

struct BanditVisit {
  static constexpr std::uint32_t kMostRows = 0xFFF;

  float propensity = 1;
  std::uint32_t rows = 1;

  static BanditVisit unpacked(std::uint32_t bits) {
    return {std::bit_cast<float>((bits & ~kMostRows) >> 1U), bits & kMostRows};
  }

  // A propensity has no sign, so that bit is free.
  std::uint32_t packed() const {
    const std::uint32_t rounded = (std::bit_cast<std::uint32_t>(propensity) << 1U) + kMostRows / 2;
    return (rounded & ~kMostRows) | std::min(rows, kMostRows);
  }
};

}  // namespace tacit
