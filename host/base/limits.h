// What input is refused beyond. docs/files.md lists these.
#pragma once

#include <cstddef>

namespace tacit {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

constexpr std::size_t kMaxStates = 65'536;
constexpr std::size_t kMaxActions = 1024;
constexpr std::size_t kMaxStateActions = std::size_t{1} << 22U;
constexpr std::size_t kMaxRewardParts = 64;
constexpr std::size_t kMaxTableBytes = 256 * kMebibyte;  // An MDP, a policy or Q-values.
constexpr std::size_t kMaxTrajectoryBytes = 1024 * kMebibyte;
constexpr std::size_t kMaxFileBytes = 64 * kMebibyte;  // Any other file.
constexpr std::size_t kMaxVariables = 1024;
constexpr double kMaxVariable = 1e100;
constexpr int kMaxNesting = 64;  // Of JSON, and of a key of TOML. Both are walked by recursion.

// Kernels work in float32, and a reward must survive that with room to add up.
constexpr double kMaxReward = 1e9;
// Probabilities that are this near to a sum of 1, as when rounded for print, are scaled to it.
constexpr double kSumTolerance = 5e-4;

}  // namespace tacit
