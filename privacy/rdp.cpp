#include "privacy/rdp.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/normal.h"

namespace tacit {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

// A sum of terms that are given as a sign and a logarithm, and may overflow a double.
class LogSum {
 public:
  void add(double sign, double log_term) {
    if (log_term > scale_) {
      sum_ *= std::exp(scale_ - log_term);
      scale_ = log_term;
    }
    sum_ += sign * std::exp(log_term - scale_);
  }
  double log() const { return scale_ + std::log(sum_); }

 private:
  double scale_ = std::numeric_limits<double>::lowest();
  double sum_ = 0;
};

// ln E[(1 - q + q exp((2z - 1) / (2 sigma^2)))^order] for z from N(0, sigma^2).
// A whole order expands into a finite binomial sum. A fractional one is split where the two parts
// are equal, so that each side has a binomial series that converges.
double log_moment(double q, double sigma, double order) {
  const bool whole = order == std::floor(order);
  const double log_q = std::log(q);
  const double log_rest = std::log1p(-q);
  const double split = sigma * sigma * (log_rest - log_q) + 0.5;
  const auto log_power = [&](double k) {
    return k * log_q + (order - k) * log_rest + (k * k - k) / (2 * sigma * sigma);
  };
  LogSum sum;
  double log_binomial = 0;
  double sign = 1;
  for (int index = 0;; ++index) {
    const double k = index;
    if (whole) {
      sum.add(1, log_binomial + log_power(k));
      if (k == order) break;
    } else {
      const double below = log_binomial + log_power(k) + log_normal_cdf((split - k) / sigma);
      const double above =
          log_binomial + log_power(order - k) + log_normal_cdf((order - k - split) / sigma);
      sum.add(sign, below);
      sum.add(sign, above);
      // From here the terms alternate and shrink, so stopping on a positive one errs upwards.
      if (k > order && sign > 0 && (std::max(below, above) < -34 || index > 20'000)) break;
    }
    log_binomial += std::log(std::abs(order - k) / (k + 1));
    if (order < k) sign = -sign;
  }
  return sum.log();
}

double epsilon_at(const Sampling& sampling, double sigma, double delta, double order) {
  return static_cast<double>(sampling.steps) *
             renyi_divergence(sampling.sample_rate, sigma, order) +
         std::log1p(-1 / order) - (std::log(delta) + std::log(order)) / (order - 1);
}

}  // namespace

double renyi_divergence(double sample_rate, double sigma, double order) {
  if (sample_rate == 1) return order / (2 * sigma * sigma);
  return std::max(log_moment(sample_rate, sigma, order), 0.0) / (order - 1);
}

std::vector<double> standard_orders() {
  std::vector<double> orders;
  for (int tenths = 11; tenths <= 109; ++tenths) orders.push_back(tenths / 10.0);
  for (int order = 12; order <= 63; ++order) orders.push_back(order);
  return orders;
}

double rdp_epsilon(const Sampling& sampling, double sigma, double delta,
                   const std::vector<double>& orders) {
  double best = kInfinite;
  for (const double order : orders)
    best = std::min(best, epsilon_at(sampling, sigma, delta, order));
  return std::max(best, 0.0);
}

double rdp_epsilon(const Sampling& sampling, double sigma, double delta) {
  constexpr int kHighestOrder = 1 << 20;
  const std::vector<double> orders = standard_orders();
  double best = rdp_epsilon(sampling, sigma, delta, orders);
  if (epsilon_at(sampling, sigma, delta, orders.back()) > best) return best;
  for (int order = 64; order <= kHighestOrder && best > 0; order += order / 32) {
    const double epsilon = epsilon_at(sampling, sigma, delta, order);
    if (epsilon > best) break;
    best = epsilon;
  }
  return std::max(best, 0.0);
}

}  // namespace tacit
