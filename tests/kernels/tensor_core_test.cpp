#include "kernels/dense/car_kernels.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/control_tasks.h"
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

// What training changed in BF16 is near what it changed in FP32, and not the same.
void check_bf16_learners(Backend& in_bf16, Backend& in_fp32) {
  const ControlEnv env = boxed(Acrobot{}, 1);
  const auto net = [](int inputs, int outputs) {
    return Mlp(inputs, std::vector{18, 16}, outputs, Activation::kTanh);
  };
  const auto check_near = [](const Mlp& own, const std::vector<float>& found,
                             const std::vector<float>& exact, const std::vector<float>& start) {
    const double error =
        training_error(own, found, {exact.begin(), exact.end()}, {start.begin(), start.end()});
    CHECK(error > 1e-4);
    CHECK(error < 4e-2);
  };
  ControlPpo::Task ppo = small_control_ppo(env, 5, 4);
  NetPair& pair = ppo.settings.pair;
  pair.nets[kActor] = net(6, 3);
  pair.nets[kCritic] = net(6, 1);
  ppo.settings.ratio_clip = 10;  // A ratio at the clip could fall on either side.
  ppo.settings.rounds = ppo.settings.epochs = 1;
  ControlPpo::Task idle = ppo;
  idle.settings.optimizer.rate = 0;
  const auto exact = in_fp32.run<ControlPpo>({ppo, idle});
  check_near(pair.nets[kActor], in_bf16.run<ControlPpo>({ppo})[0].nets, exact[0].nets,
             exact[1].nets);

  const std::vector<float> scales(12, 1);
  const ViewHistory history{6, 0, 5};
  const SharedFloats recording(std::vector<float>(history.rows(), 0.5F));
  ControlHidingPpo::Task hider{
      {ppo.settings, {nullptr, 1, history, net(history.rows(), 1), 1e-3F, 5, 1, 1}},
      ppo.scaling,
      scales};
  hider.settings.penalty.recording = in_fp32.address_of(recording);
  check_near(pair.nets[kActor], in_bf16.run<ControlHidingPpo>({hider})[0].nets,
             in_fp32.run<ControlHidingPpo>({hider})[0].nets, exact[1].nets);

  ControlActorCritic::Task noisy{{env, small_user_settings(6, 3)}};
  UserSettings& learner = noisy.settings.learner;
  learner.key = ppo.settings.key;
  learner.pair = pair;
  learner.users = learner.batch;
  ControlActorCritic::Task plain = noisy;
  plain.settings.learner.noise_deviation = 0;
  const auto rounded = in_bf16.run<ControlActorCritic>({plain, noisy});
  const auto unrounded = in_fp32.run<ControlActorCritic>({plain, noisy});
  check_near(pair.nets[kActor], rounded[0].nets, unrounded[0].nets, exact[1].nets);
  CHECK(rounded[1].nets == unrounded[1].nets);

  DqnSettings<ControlEnv> dqn = small_ppdqn<ControlEnv>({5}, {5}, 6);
  dqn.agent.env = dqn.penalty.reference_env = env;
  dqn.agent.net = net(6, 3);
  dqn.penalty.discriminator.net = net(12, 1);
  dqn.agent.optimizer = {Optimizer::Rule::kSgd, 0.3F, 0};
  dqn.agent.updates = 2;
  const Numbers drawn = reference_uniform_weights(dqn.agent.net, dqn.agent.key, Purpose::kWeights);
  const std::vector<float> start(drawn.begin(), drawn.end());
  check_near(dqn.agent.net, in_bf16.run<ControlDqn>({{{dqn.agent}}})[0].agent,
             in_fp32.run<ControlDqn>({{{dqn.agent}}})[0].agent, start);
  check_near(dqn.agent.net, in_bf16.run<ControlPpdqn>({{dqn, {start}}})[0].agent,
             in_fp32.run<ControlPpdqn>({{dqn, {start}}})[0].agent, start);
}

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

TEST_CASE("on a CPU, BF16 moves each control learner a little, and one with noise not at all" *
          doctest::test_suite("kernels")) {
  check_bf16_learners(*make_cpu_backend(best_instruction_set(), {}, Precision::kBf16),
                      *make_cpu_backend());
}

TEST_CASE("tensor cores move each control learner a little, and one with noise not at all" *
          doctest::test_suite("tensor-cores")) {
  if (!has_tensor_cores()) return skip("there are no tensor cores");
  check_bf16_learners(*make_cuda_backend({}, Precision::kBf16), *make_cuda_backend());
}
