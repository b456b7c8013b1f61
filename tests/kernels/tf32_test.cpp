#include "kernels/car_exact.h"
#include "tests/support/backends.h"
#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"
#include "tests/support/tf32_model.h"

using namespace tacit;
using namespace tacit::test;

// Without the emulator or a GPU, only the model is checked.
TEST_CASE("tf32 on tensor cores matches its model, and is near FP32 but not it" *
          doctest::test_suite("kernels")) {
  std::mt19937 random(1);
  Ppdqn::Settings settings = small_ppdqn({21, 38}, {9, 10}, 11);
  settings.agent.envs = 11;
  settings.agent.updates = 2;
  settings.agent.net.activation = Activation::kTanh;
  settings.agent.optimizer = settings.discriminator_optimizer = {Optimizer::Rule::kSgd, 0.3F, 0};
  const std::vector<float> a = random_floats(random, settings.agent.net.parameters, 1);
  const Ppdqn::Task task{settings, {a}};
  const auto error = [&](const Mlp& net, Purpose purpose, const std::vector<float>& found,
                         const auto& wanted) {
    return training_error(net, found, {wanted.begin(), wanted.end()},
                          reference_uniform_weights(net, settings.agent.key, purpose));
  };
  const auto q_error = [&](const TrainedCar& found, const auto& wanted) {
    return error(settings.agent.net, Purpose::kWeights, found.agent, wanted.agent);
  };
  const TrainedCar model = train_in_tf32(task);
  const double rounding = q_error(model, reference_ppdqn(settings, {a}));
  CHECK(rounding > 3e-5);
  CHECK(rounding < 5e-3);
  if (!use_cuda || make_cuda_backend()->device().ends_with("sm_75")) return;

  const auto backend = make_cuda_backend({}, Precision::kTf32);
  const TrainedCar found = backend->run<Ppdqn>({task})[0];
  CHECK(q_error(found, model) < rounding / 3);
  CHECK(error(settings.discriminator.net, Purpose::kDiscriminatorWeights, found.discriminator,
              model.discriminator) < 1e-3);
  settings.agent.updates = 1;
  CHECK(q_error(backend->run<CarDqn>({{settings.agent}})[0],
                train_in_tf32(CarDqn::Task{settings.agent})) < rounding / 3);
  CHECK(q_error(backend->run<CarExact>({{{settings.agent, PilotKind::kNet, 0x1p-12F}, {a}}})[0],
                reference_ppdqn(settings, {a}, 0x1p-12)) < 5e-3);
}
