#include "irl/distances.h"

#include <algorithm>
#include <limits>

#include <Eigen/Core>

#include "envs/finite/planning.h"
#include "tacit/value.h"

namespace tacit {
namespace {

using Vector = Eigen::VectorXd;
constexpr double kRoundOff = 1e-10;

Vector to_vector(std::span<const double> values) {
  return Eigen::Map<const Vector>(values.data(), static_cast<Eigen::Index>(values.size()));
}

template <int Norm>
double normalised_distance(const Vector& first, const Vector& second) {
  if (first.lpNorm<Norm>() == 0 || second.lpNorm<Norm>() == 0) return kUndefined;
  return (first / first.lpNorm<Norm>() - second / second.lpNorm<Norm>()).template lpNorm<Norm>();
}

// Zero where all that is left of `original` is round-off, which scaling would blow up.
Vector unless_round_off(const Vector& derived, const Vector& original) {
  return derived.norm() > kRoundOff * original.norm() ? derived : Vector::Zero(derived.size());
}

Vector centred(std::span<const double> values) {
  const Vector vector = to_vector(values);
  return unless_round_off(vector.array() - vector.mean(), vector);
}

Vector uniform_advantages(const RewardSpace& space, std::span<const double> reward) {
  const Mdp mdp = space.paying(reward);
  const std::vector<double> values = evaluate_uniform_policy(mdp);
  std::vector<double> advantages;
  for (int state = 0; state < mdp.states(); ++state) {
    for (const int action : mdp.actions_in(state)) {
      advantages.push_back(action_value(mdp, values, state, action) - values[state]);
    }
  }
  return unless_round_off(to_vector(advantages), to_vector(values));
}

}  // namespace

double correlation(std::span<const double> first, std::span<const double> second) {
  if (first.empty()) return kUndefined;
  const Vector a = centred(first);
  const Vector b = centred(second);
  if (a.norm() == 0 || b.norm() == 0) return kUndefined;
  return std::clamp(a.dot(b) / (a.norm() * b.norm()), -1.0, 1.0);
}

double correlation_or_zero(std::span<const double> first, std::span<const double> second) {
  const double found = correlation(first, second);
  return std::isnan(found) ? 0 : found;
}

Distances reward_distances(const RewardSpace& space, std::span<const double> truth,
                           std::span<const double> guess) {
  const Vector a = to_vector(truth);
  const Vector b = to_vector(guess);
  return {
      normalised_distance<1>(a, b),
      normalised_distance<2>(a, b),
      normalised_distance<Eigen::Infinity>(a, b),
      static_cast<double>((a.array() * b.array() < 0).count()),
      correlation(truth, guess),
      normalised_distance<2>(uniform_advantages(space, truth), uniform_advantages(space, guess))};
}

Distances recovery_distances(const RewardSpace& space, std::span<const double> truth,
                             const Recovery& recovery) {
  if (!recovery.usable()) return {};
  return reward_distances(space, truth, space.from_recovery(recovery));
}

}  // namespace tacit
