// Simulations that measure how often tacit's tests raise an alarm. Each prints its row of
// docs/calibration.md.
#pragma once

#include <cmath>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/random.h"
#include "tacit/tacit.h"

namespace tacit::test {

inline Context on_one_thread() { return {.backend = BackendChoice::kCpu, .threads = 1}; }

// The standard fixes the engine's numbers, and not those of its distributions.
inline double gaussian(std::mt19937& random) {
  const auto word = static_cast<std::uint32_t>(random());
  return normal_pair(word, static_cast<std::uint32_t>(random())).first;
}

template <class Trial>
double rate_of(const std::string& name, int repeats, const Trial& trial) {
  std::mt19937 random(repeats + name.size());
  int count = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) count += trial(random, repeat) ? 1 : 0;
  fmt::print("{}: {} of {}\n", name, count, repeats);
  return 1.0 * count / repeats;
}

// Fails at over two and a half standard errors above the stated rate.
template <class Trial>
void check_false_alarms(const std::string& name, int repeats, double stated, const Trial& trial) {
  CAPTURE(name);
  CHECK(rate_of(name, repeats, trial) <= stated + 2.5 * std::sqrt(stated * (1 - stated) / repeats));
}

template <class Trial>
void check_power(const std::string& name, int repeats, double least, const Trial& trial) {
  CAPTURE(name);
  CHECK(rate_of(name, repeats, trial) >= least);
}

}  // namespace tacit::test
