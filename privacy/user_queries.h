// Gaussian queries over a set of users. The caller says what one user adds, from that user's rows
// and from earlier answers. This file cuts that to the query's norm, so no caller can get the
// sensitivity wrong.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>

#include "privacy/feature_log.h"
#include "privacy/secret_noise.h"

namespace tacit {

// Found from noisy answers alone.
struct UnusableLog : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoisySums {
  std::vector<double> values;
  double sigma = 0;

  double operator[](std::size_t cell) const { return values[cell]; }
};

// Noisy counts of users, by the least power of two that a size does not exceed. Each function gives
// such a power, or nothing if no count is clear.
class Octaves {
 public:
  static constexpr int kLeast = -340, kCount = 681;

  Octaves(std::vector<double> counts, double sigma) : counts_(std::move(counts)), sigma_(sigma) {}

  // For this share of the users who lie around the commonest size.
  std::optional<double> covering(double share) const;
  // The largest that enough users have, however few they are among all.
  std::optional<double> largest() const;
  // The least that cuts off at most a tenth of the sum of the sizes.
  std::optional<double> keeping_the_sum() const;
  // Of a power that one of those gave: false where many users reach it, and no clear count is
  // above.
  bool may_go_beyond(double size) const;

 private:
  double unless_faint(int cell) const;

  std::vector<double> counts_;
  double sigma_;
};

class UserQueries {
 public:
  // Fills in a user's numbers, which start as zeros.
  using Fill = std::function<void(User, std::span<double>)>;

  // A query with the share f has noise of unit_sigma / sqrt(f) times its norm. To ask for more than
  // `allowed` in all is a std::logic_error.
  UserQueries(std::vector<User> users, double unit_sigma, double allowed, SecretNoise& noise)
      : users_(std::move(users)), unit_sigma_(unit_sigma), left_(allowed), noise_(&noise) {}

  const std::vector<User>& users() const { return users_; }

  // Numbers that are not all finite count as zeros.
  NoisySums sums(double share, std::size_t count, double norm, const Fill& fill);
  // A size of 0 is not counted.
  std::vector<Octaves> octaves(double share, std::size_t count, const Fill& fill);

  // The keys that many users have, with their noisy counts. That any key which one user alone has
  // is among them has a probability of at most `delta`.
  using ListKeys = std::function<void(User, std::vector<std::uint64_t>&)>;
  std::map<std::uint64_t, double> common_keys(double share, double delta, const ListKeys& list);

  // The mean of a number that each user has or lacks. The few that are far larger than the rest are
  // clipped. 0 if too few differ from 0.
  double mean(double share, const std::function<std::optional<double>(User)>& number_of);

 private:
  double spend(double share);

  std::vector<User> users_;
  double unit_sigma_, left_;
  SecretNoise* noise_;
};

}  // namespace tacit
