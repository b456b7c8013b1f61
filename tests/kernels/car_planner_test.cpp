#include "kernels/tabular/car_planner.h"

#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// Relative value iteration by recursion from single states, on the paper's own step. The noise is
// a made-up table, since the kernel takes any.
struct SlowPlanner {
  CarPlanner::Task task;

  double q(int position, int velocity, int action, int sweeps) const {
    const CarPlanner::Settings& settings = task.settings;
    const int pair = (position + 400) * 3 + action;
    const ReferenceCar here{car::kValleyFloor + position * 0.005, velocity * 0.005};
    double total =
        -settings.lambda * car::step_kl(settings.physics, position * 0.005, here.v, action,
                                        reference_grid_action(task.reference, here));
    for (int tap = 0; tap < settings.taps; ++tap) {
      const int moved = std::clamp(velocity + task.noise->shifts[pair] + tap, -140, 140);
      const bool crashed = std::abs(position + moved) >= 400;
      total +=
          task.noise->chances[pair * settings.taps + tap] *
          (settings.reward.speed * std::abs(moved) * 0.005 + (crashed ? settings.reward.crash : 0) +
           settings.discount * relative(std::clamp(position + moved, -400, 400),
                                        crashed ? -moved : moved, sweeps - 1));
    }
    return total;
  }

  double value(int position, int velocity, int sweeps) const {
    if (sweeps == 0) return 0;
    double best = -HUGE_VAL;
    for (int action = 0; action < 3; ++action)
      best = std::max(best, q(position, velocity, action, sweeps));
    return std::lerp(relative(position, velocity, sweeps - 1), best, 1.0 * task.settings.damping);
  }

  double relative(int position, int velocity, int sweeps) const {
    return value(position, velocity, sweeps) - value(0, 0, sweeps);
  }
};

}  // namespace

TEST_CASE("car-planner matches value iteration in float64" * doctest::test_suite("kernels")) {
  std::mt19937 random(1);
  const std::vector<std::int32_t> reference = random_grid_policy(random);
  CarPlanner::Noise noise;
  for (int pair = 0; pair < 3 * car::grid::kPositions; ++pair) {
    noise.shifts.push_back(static_cast<int>(random() % 31) - 16);
    const float chance = unit_uniform(static_cast<std::uint32_t>(random()));
    noise.chances.insert(noise.chances.end(), {chance, 1 - chance});
  }
  const SlowPlanner slow{{{{}, {1, -2}, 1e-4F, 0.9F, 0.7F, 1e-6F, 2, 2, 16}, &noise, reference}};

  on_each_backend(
      [&](Backend& backend) {
        const CarPlanner::Result result = backend.run<CarPlanner>({slow.task})[0];
        CHECK_FALSE(result.converged);
        Numbers found;
        Numbers expected;
        double regret = 0;
        for (int position = -400; position <= 400; position += 100) {
          for (int velocity = -140; velocity <= 140; velocity += 35) {
            found.push_back(result.values[(position + 400) * car::grid::kStride + velocity + 140]);
            expected.push_back(slow.value(position, velocity, 2));
            const int chosen = reference_grid_action(
                result.policy, {car::kValleyFloor + position * 0.005, velocity * 0.005});
            for (int action = 0; action < 3; ++action) {
              regret = std::max(regret, slow.q(position, velocity, action, 2) -
                                            slow.q(position, velocity, chosen, 2));
            }
          }
        }
        CHECK(relative_error(found, expected) < 1e-5);
        CHECK(regret < 1e-5);
      },
      1);
}
