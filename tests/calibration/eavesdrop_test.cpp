#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// x keeps this share of itself at each step, and gains noise.
struct Process {
  double memory = 0.8;
  int episodes = 45;
  int steps = 16;
  double noise = 1;
  double echo = 0;     // The share of the noise of three steps ago that comes again.
  int peak_hour = -1;  // It is 1.5 higher at this step.
  int people = 0;      // Each has a level of its own.
  double ends_at = HUGE_VAL;
  bool continues = false;  // Each episode begins where the last one ended.
  double blur = 0;         // The deviation of each reading's own error.
  double swell = 0;        // The logarithm of the noise takes steps of this size.

  EpisodeArrays draw(std::mt19937& random) const {
    EpisodeArrays arrays{{"x"}, {}};
    const std::string prefix = std::to_string(random());
    double x = 0;
    double level = 0;
    double size = noise;
    for (int episode = 0; episode < episodes; ++episode) {
      if (people > 0 && episode % (episodes / people) == 0) level = 3 * gaussian(random);
      if (people > 0)
        arrays.groups.push_back(prefix + std::to_string(episode / (episodes / people)));
      if (!continues) x = 0;
      std::vector<double>& values = arrays.episodes.emplace_back();
      std::array<double, 3> earlier{};
      for (int step = 0; step < steps && (step < 2 || std::abs(x) < ends_at); ++step) {
        if (swell > 0) size *= std::exp(swell * gaussian(random));
        const double fresh = size * gaussian(random);
        x = memory * x +
            (fresh + echo * std::exchange(earlier.at(step % 3), fresh)) / std::hypot(1, echo);
        values.push_back(x + level + (step == peak_hour ? 1.5 : 0));
        if (blur > 0) values.back() += blur * gaussian(random);
      }
    }
    return arrays;
  }
};

auto is_told_apart(const Process& first, const Process& second) {
  return [=](std::mt19937& random, int seed) {
    return eavesdrop({first.draw(random), second.draw(random), seed}, on_one_thread()).tells_apart;
  };
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("the eavesdropper seldom tells one agent from itself") {
  const auto check_same = [](const std::string& name, const Process& process) {
    check_false_alarms("eavesdrop, " + name, 100, 0.025, is_told_apart(process, process));
  };
  check_same("independent episodes", {});
  check_same("episodes that end by themselves", {.memory = 1, .steps = 40, .ends_at = 4});
  check_same("people with habits of their own", {.people = 15});
  check_same("one long trace", {.memory = 0.97, .episodes = 1, .steps = 900});
  check_same("a random walk in pieces", {.memory = 1, .continues = true});
  check_same("a random walk under noise", {.memory = 1, .continues = true, .blur = 12});
  check_same("steps whose size wanders", {.memory = 0, .episodes = 1, .steps = 900, .swell = 0.03});
  check_false_alarms("eavesdrop, watched for longer", 100, 0.025,
                     is_told_apart({.memory = 1}, {.memory = 1, .episodes = 30, .steps = 64}));
}

TEST_CASE("the eavesdropper tells agents apart by their moves, their hours and their histories") {
  check_power("eavesdrop, steps half as large again", 30, 0.9, is_told_apart({}, {.noise = 1.5}));
  check_power("eavesdrop, a peak at another hour", 30, 0.7,
              is_told_apart({.peak_hour = 4}, {.peak_hour = 11}));
  check_power("eavesdrop, an echo after three steps", 30, 0.8,
              is_told_apart({.memory = 0, .echo = 0.7}, {.memory = 0, .echo = -0.7}));
  check_power("eavesdrop, two random walks with other steps", 30, 0.9,
              is_told_apart({.memory = 1, .episodes = 1, .steps = 900},
                            {.memory = 1, .episodes = 1, .steps = 900, .noise = 1.5}));
}

TEST_SUITE_END();
