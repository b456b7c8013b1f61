#include "kernels/dense/car_kernels.h"
#include "tests/support/backends.h"
#include "tests/support/reference_car.h"
#include "tests/support/rounding_model.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct WideLayers {
  WideLayers() {
    std::mt19937 random(1);
    settings.agent.envs = 11;
    settings.agent.updates = 2;
    settings.agent.net.activation = Activation::kTanh;
    settings.agent.optimizer =
        settings.penalty.discriminator_optimizer = {Optimizer::Rule::kSgd, 0.3F, 0};
    a = random_floats(random, settings.agent.net.parameters, 1);
  }

  template <class Values>
  double error(const Mlp& net, Purpose purpose, const std::vector<float>& found,
               const Values& wanted) const {
    return training_error(net, found, {wanted.begin(), wanted.end()},
                          reference_uniform_weights(net, settings.agent.key, purpose));
  }
  template <class Agents>
  double q_error(const TrainedDqn& found, const Agents& wanted) const {
    return error(settings.agent.net, Purpose::kWeights, found.agent, wanted.agent);
  }
  Ppdqn::Task task() const { return {settings, {a}}; }

  Ppdqn::Settings settings = small_ppdqn({21, 38}, {9, 10}, 11);
  std::vector<float> a;
};

}  // namespace

TEST_CASE_FIXTURE(WideLayers,
                  "tensor cores' models are near float64, and far from as near as FP32" *
                      doctest::test_suite("kernels")) {
  const ReferenceAgents exact = reference_ppdqn(settings, {a});
  const double in_fp32 = q_error(make_cpu_backend()->run<Ppdqn>({task()})[0], exact);
  const double in_tf32 = q_error(train_rounding<Ppdqn>(Precision::kTf32, task()), exact);
  const double in_bf16 = q_error(train_rounding<Ppdqn>(Precision::kBf16, task()), exact);
  CHECK(in_tf32 > 20 * in_fp32);
  CHECK(in_tf32 < 5e-3);
  CHECK(in_bf16 > 3 * in_tf32);
  CHECK(in_bf16 < 4e-2);
}

TEST_CASE_FIXTURE(WideLayers, "tensor cores match their models, which FP32 does not" *
                                  doctest::test_suite("tensor-cores")) {
  if (!has_tensor_cores()) return skip("there are no tensor cores");
  Precision precision = Precision::kBf16;
  SUBCASE("TF32") { precision = Precision::kTf32; }
  SUBCASE("BF16") {}
  SUBCASE("BF16 with ReLU, in tiles of both sizes and several strips") {
    settings.agent.net = Mlp(2, std::vector{70, 50}, 3, Activation::kRelu);
    settings.agent.batch = 20;
    std::mt19937 random(2);
    a = random_floats(random, settings.agent.net.parameters, 1);
  }
  const double tolerance = precision == Precision::kTf32 ? 5e-3 : 4e-2;
  const auto tensor = make_cuda_backend({}, precision);
  const TrainedDqn model = train_rounding<Ppdqn>(precision, task());
  const double in_fp32 = q_error(make_cuda_backend()->run<Ppdqn>({task()})[0], model);
  const TrainedDqn found = tensor->run<Ppdqn>({task()})[0];
  CHECK(q_error(found, model) < in_fp32 / 3);
  CHECK(error(settings.penalty.discriminator.net, Purpose::kDiscriminatorWeights,
              found.discriminator, model.discriminator) < tolerance / 5);
  settings.agent.updates = 1;
  const CarDqn::Task plain{{settings.agent}};
  CHECK(q_error(tensor->run<CarDqn>({plain})[0], train_rounding<CarDqn>(precision, plain)) <
        in_fp32 / 3);
  const CarExact::Task exact{{settings.agent, {PolicyKind::kNet, 0x1p-12F}}, {a}};
  CHECK(q_error(tensor->run<CarExact>({exact})[0], train_rounding<CarExact>(precision, exact)) <
        in_fp32 / 3);
}
