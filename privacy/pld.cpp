// One step's privacy loss is put on a grid, and its steps are composed by a power of its Fourier
// transform. Each cell's mass goes to its two ends so that both distributions keep their totals,
// which can only raise epsilon ("connect the dots", Doroshenko et al. 2022).
#include "privacy/pld.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <unsupported/Eigen/FFT>

#include "core/memo.h"
#include "core/stop_scope.h"
#include "privacy/gaussian.h"
#include "privacy/rdp.h"

namespace tacit {
namespace {

// The share of delta that each cut tail may take.
constexpr double kTailShare = 1e-5;
constexpr double kLeastDelta = 1e-20;

// masses[i] lies at the loss (first + i) * spacing.
struct LossGrid {
  double spacing;
  std::int64_t first;
  std::vector<double> masses;
  double infinite = 0;

  double loss(std::size_t index) const {
    return static_cast<double>(first + static_cast<std::int64_t>(index)) * spacing;
  }
};

// Of a standard normal between two points, taken from the nearer tail.
double normal_mass(double low, double high) {
  if (low + high < 0) return normal_mass(-high, -low);
  return (std::erfc(low / std::numbers::sqrt2) - std::erfc(high / std::numbers::sqrt2)) / 2;
}

// One step's output is N(0, sigma^2) without the record, and with it N(1, sigma^2) at the sample
// rate. `sign` is 1 for the loss of the second against the first, and -1 for the reverse.
struct StepLoss {
  double rate, sigma, sign;
  double reach;  // Outputs beyond this many deviations are a cut tail.

  double at(double output) const {
    const double exponent = (output - 0.5) / (sigma * sigma);
    if (rate == 1) return sign * exponent;
    return sign * (exponent > 30 ? exponent + std::log(rate + (1 - rate) * std::exp(-exponent))
                                 : std::log1p(rate * std::expm1(exponent)));
  }

  double output_at(double loss) const {
    const double own = sign * loss;
    if (rate == 1) return sigma * sigma * own + 0.5;
    const double excess = std::expm1(own) / rate;
    if (excess <= -1) return -HUGE_VAL;
    return sigma * sigma * (own > 40 ? own - std::log(rate) : std::log1p(excess)) + 0.5;
  }

  double lowest() const { return std::min(at(-reach * sigma), at(1 + reach * sigma)); }
  double highest() const { return std::max(at(-reach * sigma), at(1 + reach * sigma)); }

  // The mass between two outputs: under the distribution that the loss is drawn from, then under
  // the other.
  std::pair<double, double> masses(double one, double other) const {
    const double low = std::min(one, other);
    const double high = std::max(one, other);
    if (low == high) return {0, 0};
    const double without = normal_mass(low / sigma, high / sigma);
    const double with =
        (1 - rate) * without + rate * normal_mass((low - 1) / sigma, (high - 1) / sigma);
    return sign > 0 ? std::pair{with, without} : std::pair{without, with};
  }

  LossGrid on_grid(double spacing) const {
    LossGrid grid{spacing, static_cast<std::int64_t>(std::floor(lowest() / spacing)), {}};
    grid.masses.resize(static_cast<std::int64_t>(std::ceil(highest() / spacing)) - grid.first + 2);
    double output = output_at(grid.loss(0));
    grid.masses[0] = masses(-sign * HUGE_VAL, output).first;
    for (std::size_t i = 0; i + 1 < grid.masses.size(); ++i) {
      const double next = output_at(grid.loss(i + 1));
      const auto [own, other] = masses(output, next);
      const double at_lower_end = other > 0 ? std::exp(std::log(other) + grid.loss(i)) : 0;
      const double raised =
          std::min(std::max((own - at_lower_end) / -std::expm1(-spacing), 0.0), own);
      grid.masses[i] += own - raised;
      grid.masses[i + 1] += raised;
      output = next;
    }
    grid.infinite = masses(output, sign * HUGE_VAL).first;
    return grid;
  }
};

// The logarithm of the mean of exp(slope * loss). Nothing overflows, whatever the slope.
double log_moment(const LossGrid& grid, double slope) {
  const double edge = grid.loss(slope > 0 ? grid.masses.size() - 1 : 0);
  double moment = 0;
  for (std::size_t i = 0; i < grid.masses.size(); ++i)
    moment += grid.masses[i] * std::exp(slope * (grid.loss(i) - edge));
  return moment > 1e-250 ? std::log(moment) + slope * edge : HUGE_VAL;
}

struct TailBound {
  double loss, slope;
};

// A loss that the sum of all steps passes, in the direction of `side`, with a probability of at
// most `tail` (Chernoff's bound).
TailBound tail_bound(const LossGrid& grid, double steps, double tail, double side) {
  const double edge = side * grid.loss(side > 0 ? grid.masses.size() - 1 : 0);
  const double width = grid.spacing * static_cast<double>(grid.masses.size());
  TailBound best{HUGE_VAL, 0};
  // The bound falls and then rises with the slope, and the first slope is too small.
  for (int doublings = 0; doublings < 60; ++doublings) {
    const double slope = std::ldexp(1 / (width * std::sqrt(steps)), doublings);
    const double bound = (steps * log_moment(grid, side * slope) - std::log(tail)) / slope;
    if (bound >= best.loss) break;
    best = {bound, slope};
  }
  return {side * std::min(best.loss, steps * edge), best.slope};
}

// The sum of `steps` losses, on a window that misses a sliver of delta at each end.
//
// The transform's rounding is a share of the largest mass, and would drown a small delta. So the
// masses are then weighted by exp(tilt * loss), which lifts the upper tail and commutes with the
// sum.
LossGrid compose(const LossGrid& step, std::int64_t steps, double delta) {
  const auto count = static_cast<double>(steps);
  const double tail = kTailShare * delta;
  const double rounding = 1e-13 + 1e-15 * count;
  // At Chernoff's own slope, too much of the lifted tail would wrap round the window.
  const double tilt = rounding > 1e-4 * delta ? tail_bound(step, count, delta, 1).slope / 2 : 0;
  const double log_total = tilt > 0 ? log_moment(step, tilt) : 0;
  const auto cell = [&](double side) {
    return static_cast<std::int64_t>(tail_bound(step, count, tail, side).loss / step.spacing +
                                     2 * side);
  };
  LossGrid sum{step.spacing, cell(-1), {}};
  const auto size = static_cast<std::int64_t>(std::bit_ceil(
      static_cast<std::uint64_t>(std::max<std::int64_t>(cell(1) - sum.first, 4) + 1)));
  const auto wrapped = [size](std::int64_t index) { return (index % size + size) % size; };

  std::vector<double> cyclic(size);
  for (std::size_t i = 0; i < step.masses.size(); ++i) {
    cyclic[wrapped(step.first + static_cast<std::int64_t>(i))] +=
        step.masses[i] * std::exp(tilt * step.loss(i) - log_total);
  }
  Eigen::FFT<double> fourier;
  fourier.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> spectrum;
  fourier.fwd(spectrum, cyclic);
  stop_if_requested();
  for (std::complex<double>& value : spectrum) {
    value = std::polar(std::pow(std::norm(value), count / 2), std::arg(value) * count);
  }
  fourier.inv(cyclic, spectrum);
  const auto untilted = [&](std::int64_t i) {
    return std::exp(std::min(count * log_total - tilt * sum.loss(i), 100.0));
  };
  // The cells from any one up get all the rounding that could be among them.
  const double share = -std::expm1(-tilt * sum.spacing);
  for (std::int64_t i = 0; i < size; ++i)
    sum.masses.push_back((std::max(cyclic[wrapped(sum.first + i)], 0.0) + share * rounding) *
                         untilted(i));
  sum.infinite = count * step.infinite + tail + rounding * untilted(size);
  return sum;
}

// The least epsilon at which the mean of max(1 - exp(epsilon - loss), 0) is at most delta.
double epsilon_of(const LossGrid& grid, double delta) {
  if (grid.infinite >= delta) return HUGE_VAL;
  const double decay = std::exp(-grid.spacing);
  double above = grid.infinite;
  double discounted = 0;  // The masses from cell i up, each times exp(loss(i) - its loss).
  for (std::size_t i = grid.masses.size(); i-- > 0;) {
    above += grid.masses[i];
    discounted = discounted * decay + grid.masses[i];
    if (above - discounted * decay > delta) {
      return grid.loss(i) + std::log((above - delta) / discounted);
    }
  }
  return grid.loss(0);
}

// Nothing where the grid cannot hold the losses.
std::optional<LossGrid> summed_losses(const Sampling& sampling, double sigma, double delta,
                                      double sign) {
  const auto steps = static_cast<double>(sampling.steps);
  const double tail = kTailShare * delta;
  const StepLoss loss{sampling.sample_rate, sigma, sign, std::sqrt(2 * std::log(steps / tail))};
  const double range = loss.highest() - loss.lowest();
  if (!(range > 1e-12 && range < 1e9)) return {};
  // A coarse grid shows how wide the sum is. The grid's own error grows with the steps.
  const LossGrid coarse = loss.on_grid(range / 8192);
  const double width =
      tail_bound(coarse, steps, tail, 1).loss - tail_bound(coarse, steps, tail, -1).loss;
  const double cells = std::clamp(1500 * std::sqrt(steps), 30'000.0, 1e6);
  const LossGrid fine = loss.on_grid(std::max(width, range) / cells);
  return compose(fine, sampling.steps, delta);
}

double one_way_epsilon(const Sampling& sampling, double sigma, double delta, double sign) {
  const auto losses = summed_losses(sampling, sigma, delta, sign);
  return losses ? epsilon_of(*losses, delta) : HUGE_VAL;
}

// Losses add up, so after the steps' loss the Gaussian mechanism has the rest of epsilon. The
// losses below the grid's window are counted as infinite.
double one_way_delta(const Sampling& sampling, double sigma, double other_sigma, double epsilon,
                     double delta, double sign) {
  const auto losses = summed_losses(sampling, sigma, delta, sign);
  if (!losses) return 1;
  double total = losses->infinite + kTailShare * delta;
  for (std::size_t i = 0; i < losses->masses.size(); ++i)
    total += losses->masses[i] * gaussian_delta(other_sigma, epsilon - losses->loss(i));
  return std::fmin(total, 1);
}

}  // namespace

double pld_epsilon(const Sampling& sampling, double sigma, double delta) {
  const double renyi = rdp_epsilon(sampling, sigma, delta);
  if (delta < kLeastDelta) return renyi;
  const double removed = one_way_epsilon(sampling, sigma, delta, 1);
  // Without sampling the two directions are the same.
  const double added = sampling.sample_rate == 1 ? 0 : one_way_epsilon(sampling, sigma, delta, -1);
  return std::clamp(std::max(removed, added), 0.0, renyi);
}

double sigma_beside_gaussian(const Sampling& sampling, double other_sigma, double epsilon,
                             double delta) {
  if (delta < kLeastDelta) throw std::domain_error("δ is too small to account for");
  static Memo<std::tuple<Sampling, double, double, double>, double> sigmas(10'000);
  const auto overspent = [&](double sigma) {
    return std::log(std::max(one_way_delta(sampling, sigma, other_sigma, epsilon, delta, 1),
                             one_way_delta(sampling, sigma, other_sigma, epsilon, delta, -1)) /
                    delta);
  };
  const double guess = 0.7 + sampling.sample_rate * std::sqrt(sampling.steps) * 4 / epsilon;
  return *sigmas.get({sampling, other_sigma, epsilon, delta},
                     [&] { return least_sigma(overspent, guess); });
}

}  // namespace tacit
