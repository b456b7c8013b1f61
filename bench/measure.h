// The measurements of tacit-bench.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tacit {

struct BenchFlags {
  std::string backend = "all";
  std::optional<std::string> learner;
  std::optional<int> runs;
  int threads = 1;
  int instances = 1 << 20;
  int repeats = 3;
  std::string map = "10x10-rooms";
  std::string env = "cartpole";
  std::vector<std::string> overrides;
  std::vector<std::string> sweeps;  // Of "runs", "instances" and "widths".
  std::string precision = "fp32";
  bool json = false;
};

struct Timing {
  double median;
  double spread;  // From the least to the most, over the median.
};

Timing summarise(std::vector<double> samples);

int run_benchmarks(const BenchFlags& flags);

}  // namespace tacit
