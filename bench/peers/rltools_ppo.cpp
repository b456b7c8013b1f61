// RLtools' PPO on its own Pendulum: rltools_ppo STEPS SEED. RLtools fixes every size as it
// compiles, so rltools_side.py defines the macros below.
#include <chrono>
#include <cstdio>
#include <string>

// RLtools needs this order.
// clang-format off
#include <rl_tools/operations/cpu_mux.h>
#include <rl_tools/nn/optimizers/adam/instance/operations_generic.h>
#include <rl_tools/nn/operations_cpu_mux.h>
#include <rl_tools/rl/environments/pendulum/operations_cpu.h>
#include <rl_tools/nn/layers/standardize/operations_generic.h>
#include <rl_tools/nn_models/mlp_unconditional_stddev/operations_generic.h>
#include <rl_tools/rl/algorithms/ppo/loop/core/operations_generic.h>
#include <rl_tools/rl/utils/evaluation/operations_generic.h>
// clang-format on

namespace {

namespace rlt = rl_tools;
namespace ppo = rlt::rl::algorithms::ppo;
namespace evaluation = rlt::rl::utils::evaluation;

using Device = rlt::devices::DEVICE_FACTORY<>;
using Index = Device::index_t;
using Floats = rlt::numeric_types::Policy<float>;
using World =
    rlt::rl::environments::Pendulum<rlt::rl::environments::pendulum::Specification<float, Index>>;

struct Shape : ppo::loop::core::DefaultParameters<Floats, Index, World> {
  static constexpr Index ACTOR_HIDDEN_DIM = PEER_WIDTH, CRITIC_HIDDEN_DIM = PEER_WIDTH;
  static constexpr auto ACTOR_ACTIVATION_FUNCTION = rlt::nn::activation_functions::PEER_TANH;
  static constexpr auto CRITIC_ACTIVATION_FUNCTION = ACTOR_ACTIVATION_FUNCTION;
  static constexpr Index N_ENVIRONMENTS = PEER_ENVS, ON_POLICY_RUNNER_STEPS_PER_ENV = PEER_HORIZON;
  static constexpr Index DATASET_SIZE = N_ENVIRONMENTS * ON_POLICY_RUNNER_STEPS_PER_ENV;
  static constexpr Index BATCH_SIZE = DATASET_SIZE / PEER_MINIBATCHES;
  static constexpr Index EPISODE_STEP_LIMIT = World::EPISODE_STEP_LIMIT;

  struct PPO_PARAMETERS : ppo::DefaultParameters<Floats, Index, BATCH_SIZE> {
    static constexpr Index N_EPOCHS = PEER_EPOCHS;
    static constexpr float GAMMA = PEER_DISCOUNT, ACTION_ENTROPY_COEFFICIENT = 0;
    static constexpr float INITIAL_ACTION_STD = 1;
  };
  struct OPTIMIZER_PARAMETERS : rlt::nn::optimizers::adam::DEFAULT_PARAMETERS_PYTORCH<Floats> {
    static constexpr float ALPHA = PEER_RATE;
  };
};

using Loop = ppo::loop::core::Config<Floats, Index, Device::SPEC::RANDOM::ENGINE<>, World, Shape>;

}  // namespace

int main(int /*count*/, char** arguments) {
  const Index rounds = std::stoul(arguments[1]) / Shape::DATASET_SIZE;
  Device device;
  static Loop::State<Loop> run;
  rlt::malloc(device, run);
  rlt::init(device, run, std::stoul(arguments[2]));

  const auto started = std::chrono::steady_clock::now();
  for (Index round = 0; round < rounds; ++round) rlt::step(device, run);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;

  evaluation::Result<evaluation::Specification<Floats, Index, World, 64, World::EPISODE_STEP_LIMIT>>
      games;
  rlt::rl::environments::DummyUI no_screen;
  rlt::evaluate(device, run.envs[0], no_screen, rlt::get_actor(run), games, run.rng,
                rlt::Mode<rlt::mode::Evaluation<>>{});
  std::printf("{\"rate\": %f, \"return\": %f}\n", rounds * Shape::DATASET_SIZE / seconds.count(),
              games.returns_mean);
}
