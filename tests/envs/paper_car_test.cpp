#include <doctest/doctest.h>

#include "envs/paper_car_kl.h"
#include "tests/support/reference_car.h"
#include "tests/support/reference_files.h"

using namespace tacit;

TEST_CASE_TEMPLATE("a car's step matches the reference values", Real, float, FloatLanes) {
  const car::Physics physics;
  const auto lanes = [](double value) { return splat<Real>(static_cast<float>(value)); };
  const auto near = [](Real value, double expected) {
    float first[kLaneMultiple];
    store(first, value);
    return std::abs(first[0] - expected) < 1e-5;
  };
  int crashes = 0;
  for (auto row : test::reference_rows("mountain_car_steps.csv")) {
    CAPTURE(row["x"]);
    const int action = static_cast<int>(row["action"]);
    const double normal = row["z"] / physics.noise_deviation;
    const auto step = car::step<Real>(car::Dynamics(physics),
                                      {lanes(row["x"] - car::kValleyFloor), lanes(row["v"])},
                                      splat<IntOf<Real>>(action), lanes(normal));
    CHECK(near(step.next.position, row["x_next"] - car::kValleyFloor));
    CHECK(near(step.next.velocity, row["v_next"]));
    CHECK(near(step.crashed, row["crash"]));
    CHECK(near(car::reward({1, -100}, step), row["reward_a"]));
    CHECK(near(car::reward({1, 0}, step), row["reward_b"]));
    CHECK(near(car::reward({-1, 0}, step), row["reward_b_prime"]));
    crashes += static_cast<int>(row["crash"]);

    // The kernels' tests lean on this float64 form, so it is checked too.
    const test::ReferenceCar paper =
        test::paper_step(physics, {row["x"], row["v"]}, action, normal);
    CHECK(std::abs(paper.x - row["x_next"]) + std::abs(paper.v - row["v_next"]) < 1e-12);
  }
  CHECK(crashes > 0);
}

TEST_CASE("the exact KL matches the reference values") {
  for (auto row : test::reference_rows("mountain_car_kl.csv")) {
    CAPTURE(row["x"]);
    const double nats =
        car::step_kl({}, row["x"] - car::kValleyFloor, row["v"], static_cast<int>(row["action_b"]),
                     static_cast<int>(row["action_a"]));
    CHECK(std::abs(nats - row["kl_nats"]) <= 1e-6 * row["kl_nats"]);
  }
}

TEST_CASE("the exact KL is finite, and clipping never raises it") {
  for (const double deviation : {1e-6, 0.0173, 0.5, 10.0}) {
    const car::Physics physics{.noise_deviation = deviation};
    int outside = 0;
    for (int i = 0; i < 41 * 41 * 9; ++i) {
      const int own = i % 3;
      const int other = i / 3 % 3;
      const int column = i / 9 % 41;
      const int row = i / 9 / 41;
      const double nats = car::step_kl(physics, 0.1 * column - 2, 0.035 * row - 0.7, own, other);
      const double unclipped = 0.5 * std::pow((own - other) * physics.force / deviation, 2);
      if (!(nats >= 0 && nats <= unclipped * (1 + 1e-9))) ++outside;
    }
    CHECK(outside == 0);
  }
}

TEST_CASE("the corners of the state space fall into the first and last cells") {
  CHECK(car::cell<float>({-2, -0.7F}) == 0);
  CHECK(car::cell<float>({2, 0.7F}) == car::kCells - 1);
  CHECK(car::cell<float>({0.01F, 0}) == 10 * car::kVelocityCells + 12);
}
