// The sampler is algorithm N of Karney (2016), "Sampling exactly from the normal distribution".
#include "privacy/secret_noise.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <sys/random.h>

namespace tacit {
namespace {

void fill_from_system(std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t filled = getrandom(bytes.data(), bytes.size(), 0);
    if (filled < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "no secret randomness is to be had");
    if (filled > 0) bytes = bytes.subspan(filled);
  }
}

}  // namespace

std::uint64_t secret_word() {
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  fill_from_system(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

// A uniform real number in [0, 1), whose digits in base 256 are drawn when they are first needed.
class SecretNoise::Fraction {
 public:
  explicit Fraction(SecretNoise& source) : source_(&source) {}

  std::uint8_t digit(std::size_t place) {
    while (digits_.size() <= place) digits_ += static_cast<char>(source_->next_byte());
    return static_cast<std::uint8_t>(digits_[place]);
  }

  bool is_below(Fraction& other) {
    for (std::size_t place = 0;; ++place) {
      const std::uint8_t own = digit(place);
      if (own != other.digit(place)) return own < other.digit(place);
    }
  }

  // The whole part of the product of `factor` and the digits from `first` on.
  std::uint64_t times(std::uint64_t factor, std::size_t first = 0) {
    __extension__ using Wide = unsigned __int128;
    std::uint64_t word = 0;
    for (std::size_t place = first; place < first + 8; ++place) word = word << 8U | digit(place);
    const Wide product = Wide{factor} * word;
    // Later digits add less than the factor, so they are needed only where that could carry.
    const bool could_carry = (product + factor) >> 64U != product >> 64U;
    return static_cast<std::uint64_t>((product + (could_carry ? times(factor, first + 8) : 0)) >>
                                      64U);
  }

 private:
  SecretNoise* source_;
  std::string digits_;  // A string holds a few bytes without allocating.
};

SecretNoise::SecretNoise() : fill_(fill_from_system) {}

std::uint8_t SecretNoise::next_byte() {
  if (used_ == bytes_.size()) {
    fill_(bytes_);
    used_ = 0;
  }
  return std::exchange(bytes_[used_++], 0);
}

int SecretNoise::uniform_below(int count) {
  const unsigned mask = std::bit_ceil(static_cast<unsigned>(count)) - 1;
  while (true) {
    unsigned drawn = 0;
    for (unsigned left = mask; left > 0; left >>= 8U) drawn = drawn << 8U | next_byte();
    if (std::cmp_less(drawn & mask, count)) return static_cast<int>(drawn & mask);
  }
}

std::uint64_t SecretNoise::word() {
  std::uint64_t bits = 0;
  for (int i = 0; i < 8; ++i) bits = bits << 8U | next_byte();
  return bits;
}

// An item is chosen if a uniform number of its own is below the probability. Half of those that are
// still level with it part from it at each binary digit, and only their count is needed.
std::span<std::uint32_t> SecretNoise::sample(std::span<std::uint32_t> items, double probability) {
  if (probability >= 1) return items;
  std::size_t chosen = 0;
  for (std::size_t level = items.size(); level > 0 && probability > 0;) {
    std::size_t parted = 0;
    for (std::size_t left = level; left > 0; left -= std::min<std::size_t>(left, 8))
      parted += std::popcount(next_byte() & ((1U << std::min<std::size_t>(left, 8)) - 1));
    level -= parted;
    probability *= 2;
    if (probability < 1) continue;
    probability -= 1;
    chosen += parted;
  }
  for (std::size_t i = 0; i < chosen; ++i)
    std::swap(items[i], items[i + uniform_below(static_cast<int>(items.size() - i))]);
  return items.first(chosen);
}

// Von Neumann's rule: a falling run of uniform numbers that starts below x has an even length with
// the probability exp(-x).
bool SecretNoise::exp_of_minus_half() {
  Fraction last(*this);
  if (last.digit(0) >= 128) return true;
  for (bool is_even = false;; is_even = !is_even) {
    Fraction next(*this);
    if (!next.is_below(last)) return is_even;
    last = std::move(next);
  }
}

// With k the whole part and x the fraction, the slope is x (2k + x) / (2k + 2). The rule is the one
// above, but each step of the run must also pass a trial of the probability (2k + x) / (2k + 2).
bool SecretNoise::exp_of_minus_slope(int whole, Fraction& fraction) {
  Fraction last(*this);
  if (!last.is_below(fraction)) return true;
  for (bool is_even = true;; is_even = !is_even) {
    const int lot = uniform_below(2 * whole + 2);
    if (lot == 0 || (lot == 1 && !Fraction(*this).is_below(fraction))) return is_even;
    Fraction next(*this);
    if (!next.is_below(last)) return !is_even;
    last = std::move(next);
  }
}

// The size k + x gets the density exp(-k / 2) exp(-k (k - 1) / 2) exp(-x (2k + x) / 2), which is
// exp(-(k + x)^2 / 2).
std::int64_t SecretNoise::rounded_normal(std::int64_t deviation) {
  while (true) {
    int whole = 0;
    while (exp_of_minus_half()) ++whole;
    bool is_kept = true;
    for (int trial = 0; is_kept && trial < whole * (whole - 1); ++trial)
      is_kept = exp_of_minus_half();
    Fraction fraction(*this);
    for (int trial = 0; is_kept && trial <= whole; ++trial)
      is_kept = exp_of_minus_slope(whole, fraction);
    if (!is_kept) continue;
    const auto scale = static_cast<std::uint64_t>(deviation);
    const std::uint64_t size = scale * whole + (fraction.times(2 * scale) + 1) / 2;
    return static_cast<std::int64_t>(uniform_below(2) == 0 ? size : -size);
  }
}

}  // namespace tacit
