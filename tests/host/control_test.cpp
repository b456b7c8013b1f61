// The learners of any world at their real settings: the noise, the scales, and that they learn.
#include <algorithm>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/user_privacy.h"
#include "host/sweep/settings/study_file.h"
#include "tests/support/backends.h"
#include "tests/support/reference_net.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

ControlRun control_run(const ControlWorld& world, const char* method, double epsilon,
                       const std::vector<std::string>& overrides = {}) {
  Settings settings(StudyKind::kControl);
  apply_overrides(settings, parse_assignments(overrides));
  return {&world, &find_named(control_methods(), method, "method", "test"),
          std::make_shared<const Settings>(settings), epsilon};
}

// Whether the median of so many seeds does. Seeds are run only until that is decided.
bool median_reaches(double goal, const char* env, const char* method, double epsilon, int seeds) {
  const ControlWorld world(env, {}, "test", {});
  const auto backend = use_cuda ? make_cuda_backend() : make_cpu_backend();
  ControlRun run = control_run(world, method, epsilon);
  int reached = 0;
  for (; reached <= seeds / 2 && run.seed - reached <= seeds / 2; ++run.seed) {
    const ControlOutcome outcome = run_control({&run, 1}, *backend, [](double /*done*/) {})[0];
    REQUIRE(outcome.is_ok());
    CHECK((std::isfinite(epsilon) || outcome.steps <= 500'000));
    reached += outcome.games.reward >= goal ? 1 : 0;
  }
  return reached > seeds / 2;
}

// The actor-critic's kernel, for only so many of its updates.
struct StoppedEarly : ControlActorCritic {
  struct Settings : ControlActorCritic::Settings {
    int updates;
  };
  struct Task {
    Settings settings;
    Scaling scaling;
  };

  static Extent extent(const Settings& settings) { return {settings.updates, 1}; }
  static void upload(Port& port, const Task& task, const Memory& memory) {
    ControlActorCritic::upload(port, {task.settings, task.scaling}, memory);
  }
  // Or the arrays that follow the settings would move.
  static_assert((sizeof(Settings) + 15) / Arena::kAlignment ==
                (sizeof(ControlActorCritic::Settings) + 15) / Arena::kAlignment);
};

}  // namespace

// With no reward and outputs of zero there is no gradient, so the weights show the noise alone. The
// rates are too small for it to give rise to one.
TEST_CASE("actor-critic-dp's noise has the stated covariance") {
  constexpr int kUpdates = 4;
  constexpr double kSigma = 3.7306;  // For epsilon = 1 and delta = 1e-5.
  const ControlWorld world("mountain-car", {}, "test", {});
  for (const double beta : {0.9, 0.0}) {
    CAPTURE(beta);
    const ControlRun run = control_run(
        world, "actor-critic-dp", 1,
        {"actor_critic.users=4", "actor_critic.batch=1", "actor_critic.hidden=[128,128]",
         "actor_critic.noise_correlation=" + std::to_string(beta)});
    CHECK(user_sigma(run) == doctest::Approx(kSigma).epsilon(1e-4));
    ControlActorCritic::Task task = actor_critic_task(run, {});
    UserSettings& learner = task.settings.learner;
    constexpr float kRate = 1e-12F;
    task.scaling.reward_factor = 0;
    learner.longest_episode = 1;
    for (const int role : {kActor, kCritic}) {
      learner.pair.weights[role] = {};
      learner.rates[role] = kRate;
    }
    std::vector<Numbers> noise(kUpdates);
    std::vector<float> before(learner.pair.parameters());
    for (int update = 0; update < kUpdates; ++update) {
      const std::vector<float> after =
          make_cpu_backend()
              ->run<StoppedEarly>({{{task.settings, update + 1}, task.scaling}})[0]
              .nets;
      for (std::size_t i = 0; i < after.size(); ++i)
        noise[update].push_back((before[i] - after[i]) / (kRate * (1 - 1.0 * update / kUpdates)));
      before = after;
    }
    double squared_gain = 0;
    for (int age = 0; age < kUpdates; ++age) squared_gain += std::pow(beta, 2 * age);
    const auto samples = static_cast<double>(before.size());
    for (int first = 0; first < kUpdates; ++first) {
      for (int second = first; second < kUpdates; ++second) {
        const double found = std::inner_product(noise[first].begin(), noise[first].end(),
                                                noise[second].begin(), 0.0) /
                             samples;
        const double stated = first == second       ? 1 + (first > 0 ? beta * beta : 0)
                              : second == first + 1 ? -beta
                                                    : 0;
        // Four standard errors of the largest of them.
        CHECK(std::abs(found / (kSigma * kSigma * squared_gain) - stated) <
              4 * 1.81 * std::sqrt(2 / samples));
      }
    }
  }
}

TEST_CASE("a net with the scaling folded in gives the same outputs") {
  const Mlp net(3, std::vector{5}, 2, Activation::kTanh);
  std::mt19937 random(4);
  const std::vector<float> parameters = random_floats(random, net.parameters, 1);
  const PlainNet plain = unscaled(net, parameters, {{290, -1, 0}, {0.5F, 3, 0.001F}});
  const Numbers found =
      reference_forward(net, {plain.parameters.begin(), plain.parameters.end()}, {292, -1.2, 700});
  const Numbers expected =
      reference_forward(net, {parameters.begin(), parameters.end()}, {1, -0.6, 0.7});
  for (const int output : {0, 1})
    CHECK(found[output] == doctest::Approx(expected[output]).epsilon(1e-4));
}

TEST_CASE("measured scales come from the steps that were played, and survive a constant") {
  Games games;
  // Two games of one step. The second's last state is repeated, and must not count again.
  games.observations = {10, 500, 14, 500, 14, 500, 10, 500, 14, 500, 14, 500};
  games.traced_lengths = {1, 1};
  games.steps = 1;
  games.squared_rewards = 16;
  const Scaling scaling = measured_scaling(games, games, 2);
  CHECK(scaling.centres == std::vector<float>{12, 500});
  CHECK(scaling.factors == std::vector<float>{0.5F, 0.002F});
  CHECK(scaling.reward_factor == 0.25F);
  games.squared_rewards = 0;
  CHECK(measured_scaling(games, games, 2).reward_factor == 1);
}

TEST_CASE("every episode is spared the same sum, however long it lasts") {
  constexpr int kLongest = 40;
  for (const float discount : {0.0F, 0.5F, 0.99F, 1.0F}) {
    for (const float steps : {1.0F, 12.0F, kInfinity}) {
      const RewardConstant constant{-1000, steps};
      double expected = 0;
      for (int time = 0; to_real(time) < std::min(steps, discount < 1 ? 5000.0F : kLongest); ++time)
        expected -= 1000 * std::pow(discount, time);
      for (const int length : {1, 11, 12, 13, kLongest}) {
        double spared = 0;
        for (int time = 0; time < length; ++time)
          spared += std::pow(discount, time) *
                    constant.part_of<float>(time + 1, time + 1 == length, discount, kLongest);
        CHECK(spared == doctest::Approx(expected).epsilon(1e-4));
      }
    }
  }
}

TEST_CASE("a constant is taken off only where it hides the rest, and games end alike") {
  Games games;
  games.steps = 20;
  games.reward = -20'000;
  games.squared_rewards = 20 * 1e6;
  games.common_ending = kInfinity;
  const RewardConstant constant = hiding_constant(games);
  CHECK((constant.size == -1000 && constant.steps == kInfinity));
  Games centred = games;
  centred.squared_rewards = 0;
  CHECK_FALSE(centred_scaling({}, constant, centred));
  centred.squared_rewards = 5;
  const Scaling scaling = centred_scaling({}, constant, centred).value_or(Scaling{});
  CHECK((scaling.reward_constant.size == -1000 && scaling.reward_factor == 2));
  games.squared_rewards *= 2;
  CHECK(hiding_constant(games).steps == 0);
  games.squared_rewards /= 2;
  games.common_ending = 0;
  CHECK(hiding_constant(games).steps == 0);
}

TEST_CASE("a learner is never taken for another") {
  for (const Method& method : control_methods())
    CHECK(learner_of(method).learner == method.learner);
  CHECK_THROWS_WITH(learner_of({"new", "", Learner::kVi}), "new has no row in control_learners()");
  CHECK_THROWS_WITH(learner_of({"ppo-dp", "", Learner::kPpo, Mechanism::kGradient}),
                    "ppo-dp has no row in control_learners() that trains in secret");
}

TEST_CASE("a stop ends a kernel within its step") {
  const ControlWorld world("cartpole", {}, "test", {});
  const ControlRun run = control_run(world, "actor-critic", HUGE_VAL, {"actor_critic.users=1"});
  const Context context;
  const StopScope scope(context);
  context.stop.request_stop();
  CHECK_THROWS_AS(make_cpu_backend()->run<ControlActorCritic>({actor_critic_task(run, {})}),
                  Interrupted);
}

TEST_CASE("nothing that random play shows reaches actor-critic-dp") {
  const ControlWorld world("cartpole", {}, "test", {});
  const Scaling measured{{1, 1, 1, 1}, {9, 9, 9, 9}, 9, {-5, 20}};
  const Scaling used =
      actor_critic_task(control_run(world, "actor-critic-dp", 1), measured).scaling;
  CHECK(used.centres == std::vector<float>(4, 0));
  CHECK(used.factors[2] == doctest::Approx(1 / 0.21));
  CHECK(used.reward_factor == doctest::Approx(0.01));
  CHECK(used.reward_constant.steps == 0);
  CHECK(actor_critic_task(control_run(world, "actor-critic", HUGE_VAL), measured)
            .scaling.reward_constant.size == -5);
  const std::vector<std::string> measuring = {"actor_critic.scaling=measured"};
  CHECK(actor_critic_task(control_run(world, "actor-critic", HUGE_VAL, measuring), measured)
            .scaling.factors[2] == 9);
  CHECK_THROWS_AS(actor_critic_task(control_run(world, "actor-critic-dp", 1, measuring), measured),
                  InputError);
}

TEST_SUITE_BEGIN("learning");

TEST_CASE("DQN and PPO solve the classic control worlds with no settings given") {
  for (const char* method : {"dqn", "ppo"}) {
    CAPTURE(method);
    CHECK(median_reaches(475, "cartpole", method, HUGE_VAL, 3));
    CHECK(median_reaches(-90, "acrobot", method, HUGE_VAL, 3));
  }
  CHECK(median_reaches(-125, "mountain-car", "dqn", HUGE_VAL, 5));
}

TEST_CASE("actor-critic-dp learns at an epsilon of 1, and not at 0.001") {
  CHECK(median_reaches(475, "cartpole", "actor-critic-dp", 1, 3));
  CHECK(median_reaches(-110, "acrobot", "actor-critic-dp", 1, 3));
  CHECK_FALSE(median_reaches(200, "cartpole", "actor-critic-dp", 0.001, 3));
}

TEST_SUITE_END();
