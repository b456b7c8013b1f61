// The one mechanism that is for publishing: vi-reward-noise, with noise that nobody can replay.
#pragma once

#include "irl/reward_space.h"

namespace tacit {

// Adds normal noise from the operating system's cryptographic generator. Nothing of it is kept.
std::vector<double> with_secret_noise(std::vector<double> rewards, double sigma);

// The optimal policy for the noisy reward. It depends on the true one through that alone.
Policy release_policy(const RewardSpace& space, const std::vector<double>& rewards, double sigma);

// The same with noise that anybody can replay, for a reward that is no secret.
Policy rehearse_release(const RewardSpace& space, std::vector<double> rewards, double sigma,
                        int draw);

}  // namespace tacit
