#include "privacy/user_queries.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "core/stop_scope.h"
#include "privacy/grid_noise.h"

namespace tacit {
namespace {

double size_of_octave(int cell) { return std::ldexp(1, Octaves::kLeast + cell); }

}  // namespace

double Octaves::unless_faint(int cell) const {
  return cell >= 0 && cell < kCount && counts_[cell] > 2 * sigma_ ? counts_[cell] : 0;
}

std::optional<double> Octaves::covering(double share) const {
  const int mode = static_cast<int>(std::ranges::max_element(counts_) - counts_.begin());
  if (counts_[mode] < 4.5 * sigma_) return {};
  int cell = mode;
  int last = mode;
  while (unless_faint(cell - 1) > 0) --cell;
  while (unless_faint(last + 1) > 0) ++last;
  double users = 0;
  for (int i = cell; i <= last; ++i) users += counts_[i];
  for (double left = share * users; cell < last && (left -= counts_[cell]) > 0;) ++cell;
  return size_of_octave(cell);
}

// A heavy tail is spread thin, so three neighbours may also be clear together.
std::optional<double> Octaves::largest() const {
  for (int cell = kCount - 1; cell >= 2; --cell) {
    const double three = counts_[cell] + counts_[cell - 1] + counts_[cell - 2];
    if (counts_[cell] > 5 * sigma_ || (counts_[cell] > 2.5 * sigma_ && three > 8.7 * sigma_))
      return size_of_octave(unless_faint(cell + 1) > 0 ? cell + 1 : cell);
  }
  return {};
}

bool Octaves::may_go_beyond(double size) const {
  return largest() > size || counts_.at(std::ilogb(size) - kLeast) < 20 * sigma_;
}

std::optional<double> Octaves::keeping_the_sum() const {
  const auto top = largest();
  if (!top) return {};
  const int last = std::ilogb(*top) - kLeast;
  const auto sum_beyond = [&](double bound) {
    double sum = 0;
    for (int cell = 0; cell <= last; ++cell)
      sum += unless_faint(cell) * std::max(0.7 * size_of_octave(cell) - bound, 0.0);
    return sum;
  };
  double bound = *top;
  while (sum_beyond(bound / 2) < 0.1 * sum_beyond(0)) bound /= 2;
  return bound;
}

double UserQueries::spend(double share) {
  stop_if_requested();
  left_ -= share;
  if (!(left_ >= -1e-12)) throw std::logic_error("the queries overspend their budget");
  return unit_sigma_ / std::sqrt(share);
}

NoisySums UserQueries::sums(double share, std::size_t count, double norm, const Fill& fill) {
  CountNoise noise(spend(share), 1, *noise_);
  std::vector<std::int64_t> totals(count);
  std::vector<double> own(count);
  for (const User user : users_) {
    stop_if_requested();
    std::ranges::fill(own, 0);
    fill(user, own);
    double squares = 0;
    for (double& value : own) squares += std::pow(value /= norm, 2);
    if (!std::isfinite(squares)) continue;
    // The margin outweighs the rounding of the norm, and the cast is towards zero.
    const double steps = CountNoise::kOneUser / std::max(1.0, (1 + 1e-9) * std::sqrt(squares));
    for (std::size_t i = 0; i < count; ++i) totals[i] += static_cast<std::int64_t>(steps * own[i]);
  }
  NoisySums noisy{{}, norm * noise.sigma()};
  for (const std::int64_t total : totals) noisy.values.push_back(norm * noise.noisy(total));
  return noisy;
}

// A user with k sizes adds 1 / sqrt(k) to one cell of each.
std::vector<Octaves> UserQueries::octaves(double share, std::size_t count, const Fill& fill) {
  CountNoise noise(spend(share), 1, *noise_);
  std::vector totals(count, std::vector<std::int64_t>(Octaves::kCount));
  std::vector<double> sizes(count);
  for (const User user : users_) {
    stop_if_requested();
    std::ranges::fill(sizes, 0);
    fill(user, sizes);
    const auto counted = std::ranges::count_if(sizes, [](double size) { return size > 0; });
    for (std::size_t i = 0; i < count; ++i) {
      if (!(sizes[i] > 0)) continue;
      const double size =
          std::clamp(sizes[i], size_of_octave(0), size_of_octave(Octaves::kCount - 1));
      totals[i][std::ilogb(std::nextafter(size, 0.0)) + 1 - Octaves::kLeast] +=
          CountNoise::weight_among(counted);
    }
  }
  std::vector<Octaves> all;
  for (const std::vector<std::int64_t>& own : totals) {
    std::vector<double> counts;
    for (const std::int64_t total : own) counts.push_back(noise.noisy(total));
    all.emplace_back(std::move(counts), noise.sigma());
  }
  return all;
}

// A user's first k distinct keys get 1 / sqrt(k) each.
std::map<std::uint64_t, double> UserQueries::common_keys(double share, double delta,
                                                         const ListKeys& list) {
  constexpr std::size_t kMostKeys = 256;
  CountNoise noise(spend(share), 1, *noise_);
  std::unordered_map<std::uint64_t, std::int64_t> totals;
  std::vector<std::uint64_t> listed;
  for (const User user : users_) {
    stop_if_requested();
    listed.clear();
    list(user, listed);
    std::unordered_set<std::uint64_t> keys;
    for (const std::uint64_t key : listed) {
      if (keys.size() < kMostKeys) keys.insert(key);
    }
    for (const std::uint64_t key : keys) totals[key] += CountNoise::weight_among(keys.size());
  }
  const double threshold = noise.threshold(delta / kMostKeys);
  std::map<std::uint64_t, double> common;
  for (const auto& [key, total] : totals) {
    if (const double users = noise.noisy(total); users > threshold) common[key] = users;
  }
  return common;
}

double UserQueries::mean(double share,
                         const std::function<std::optional<double>(User)>& number_of) {
  const auto largest = octaves(0.35 * share, 1,
                               [&](User user, std::span<double> size) {
                                 size[0] = std::abs(number_of(user).value_or(0));
                               })[0]
                           .largest();
  if (!largest) return 0;
  const NoisySums noisy =
      sums(0.65 * share, 2, std::sqrt(2), [&](User user, std::span<double> own) {
        const auto number = number_of(user);
        own[0] = number ? 1 : 0;
        own[1] = std::clamp(number.value_or(0) / *largest, -1.0, 1.0);
      });
  return *largest * std::clamp(noisy[1] / std::max(noisy[0], 1.0), -1.0, 1.0);
}

}  // namespace tacit
