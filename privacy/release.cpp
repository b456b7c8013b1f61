#include "privacy/release.h"

#include <array>
#include <cerrno>
#include <cmath>
#include <numbers>
#include <system_error>

#include <unistd.h>

#include "envs/finite/planning.h"
#include "irl/chance.h"

namespace tacit {

// Box-Muller in float64. The radius takes 64 bits, so the tails reach 9.4 deviations.
std::vector<double> with_secret_noise(std::vector<double> rewards, double sigma) {
  for (double& reward : rewards) {
    std::array<std::uint64_t, 2> words{};
    if (getentropy(words.data(), sizeof(words)) != 0) {
      throw std::system_error(errno, std::generic_category(), "no secret randomness is to be had");
    }
    const double radius = std::sqrt(-2 * std::log((static_cast<double>(words[0]) + 0.5) * 0x1p-64));
    reward +=
        sigma * radius * std::cos(2 * std::numbers::pi * static_cast<double>(words[1]) * 0x1p-64);
  }
  return rewards;
}

Policy release_policy(const RewardSpace& space, const std::vector<double>& rewards, double sigma) {
  return value_iteration(space.paying(with_secret_noise(rewards, sigma))).policy;
}

Policy rehearse_release(const RewardSpace& space, std::vector<double> rewards, double sigma,
                        int draw) {
  const Stream stream{{}, Purpose::kRewardNoise, draw};
  return value_iteration(space.paying(with_seeded_noise(std::move(rewards), sigma, stream))).policy;
}

}  // namespace tacit
