#include "privacy/log_learning.h"

#include <algorithm>

namespace tacit {
namespace {

// Without its nets, and with its log on the host.
LogFit::Task bare_fit_task(const PackedLog& packed, const LogScales& scales,
                           std::span<const User> members, Key key) {
  LogFit::Task task{{}, packed.inputs_for(scales), members};
  task.settings.key = key;
  task.settings.log = packed.on_host();
  task.settings.shape = packed.shape_for(scales);
  task.settings.members = static_cast<int>(members.size());
  return task;
}

constexpr double kHabitRate = 0.03;

Mlp fitted_net(const LogSettings& settings, int inputs, int depth, int outputs) {
  return {inputs, std::vector(depth, settings.width), outputs, Activation::kTanh};
}

// `share` is of the squared norm. Nets must be added in the order of their roles.
void add_log_net(LogFitSettings& fit, LogRole role, const Mlp& net, double rate, double share,
                 double clip) {
  fit.nets[role] = {net, fit.parameters, static_cast<float>(rate),
                    static_cast<float>(std::sqrt(share)), static_cast<float>(clip)};
  fit.parameters += net.parameters;
}

// Draws a column of features: as episodes begin, or from anywhere.
void draw_features(const std::vector<ScaledInput>& features, bool is_first, Random& random,
                   const Matrix& column) {
  double lot = 0;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const ScaledInput& input = features[i];
    float& value = *column.at(static_cast<int>(i));
    if (!input.name) {
      value = static_cast<float>(is_first ? input.first_mean + input.first_spread * random.normal()
                                          : 1.3 * random.normal());
      continue;
    }
    const auto is_rival = [&](const ScaledInput& other) {
      return other.name && other.column == input.column;
    };
    double users = 0;
    for (const ScaledInput& other : features) users += is_rival(other) ? other.users : 0;
    const bool has_number = std::ranges::count(features, input.column, &ScaledInput::column) >
                            std::ranges::count_if(features, is_rival);
    if (i == 0 || !is_rival(features[i - 1])) lot = random.uniform();
    const double chance =
        is_first || has_number ? std::max(input.first_mean, 0.0) : input.users / users;
    value = lot > 0 && lot <= chance ? 1 : 0;
    lot -= chance;
  }
}

// Half are first states, and half lie anywhere. Each is the first of several draws that is like the
// log, or else the most alike.
std::vector<float> draw_starts(const LogScales& scales, FittedNets& nets, Key key, int count) {
  const LogShape& shape = nets.settings().shape;
  const Matrix room = nets.empty_batch();
  const Matrix batch{room.data, 16, room.stride};
  std::vector<float> starts;
  for (int start = 0; start < count; ++start) {
    for (int i = 0; i < batch.columns; ++i) {
      Random random({key, Purpose::kEvaluationStart, start}, i);
      draw_features(scales.features, start % 2 == 0, random, {batch.at(0, i), 1, batch.stride});
      const int action = random.below(shape.actions);
      for (int k = 0; k < shape.actions; ++k)
        *batch.at(shape.features + k, i) = !shape.is_continuous && k == action ? 1 : 0;
    }
    const std::span<const float> likeness(nets.run(kOutcome, batch).at(kLikenessOutput),
                                          batch.columns);
    const auto chosen =
        std::ranges::max_element(likeness, {}, [](float logit) { return std::min(logit, -0.5F); });
    for (int k = 0; k < shape.features; ++k)
      starts.push_back(*batch.at(k, static_cast<int>(chosen - likeness.begin())));
  }
  return starts;
}

}  // namespace

void add_model_nets(LogFitSettings& fit, const LogSettings& settings) {
  const LogShape& shape = fit.shape;
  const double rate = settings.rate.value_or(0.02);
  const int inputs = shape.features + shape.actions;
  const double for_habit = 0.03;
  const double for_change = shape.is_sequential ? 0.67 : 0;
  add_log_net(fit, kHabit, fitted_net(settings, shape.features, 1, shape.actions), kHabitRate,
              for_habit, 0.1);
  if (shape.is_sequential)
    add_log_net(fit, kChange, fitted_net(settings, inputs, 2, 2 * shape.features), rate, for_change,
                0.1);
  // Few users reach this clip, so rare endings and rewards keep their weight.
  add_log_net(fit, kOutcome, fitted_net(settings, inputs, 1, kModelOutputs), 2 * rate,
              1 - for_habit - for_change, 4);
}

ModelPpo::Settings planning_in(const LogFitSettings& fit, const LogSettings& settings) {
  const LogShape& shape = fit.shape;
  ModelPpo::Settings model{{}, fit.nets[kChange].net, fit.nets[kOutcome].net, 1024};
  ModelPpo::Learner::Settings& ppo = model.ppo;
  const auto net = [&](int outputs) {
    return Mlp(shape.features, settings.plan_hidden, outputs, Activation::kTanh);
  };
  const float first = 1 / std::sqrt(static_cast<float>(shape.features));
  ppo.pair = {{net(shape.actions), net(1)},
              {{first, 1, 0.01F}, {first, 1, 1}},
              shape.is_continuous ? HeadKind::kGaussian : HeadKind::kCategorical};
  ppo.episode_steps = settings.plan_length;
  ppo.gae_lambda = 0.95F;
  ppo.ratio_clip = 0.2F;
  ppo.entropy_weight = 0.01F;
  ppo.value_weight = 0.5F;
  ppo.gradient_clip = 0.5F;
  ppo.envs = ModelPpo::kInstances;
  ppo.horizon = 32;
  ppo.epochs = 4;
  ppo.minibatches = 8;
  ppo.rounds = divide_up(settings.plan_steps, ppo.transitions());
  ppo.curve_rounds = ppo.rounds;
  ppo.optimizer = {Optimizer::Rule::kAdam, static_cast<float>(settings.plan_rate),
                   ppo.rounds * ppo.updates_per_round()};
  return model;
}

LogLearning::LogLearning(const FeatureLog& log, std::vector<User> users, LogSettings settings,
                         double epsilon, double delta, SecretNoise& noise)
    : log_(log),
      settings_(std::move(settings)),
      noise_(noise),
      plan_(log.layout, std::move(users), settings_, epsilon, delta, noise),
      training_(plan_.training, plan_.budget.unit_sigma, plan_.shares.queries(), noise),
      held_out_(plan_.held_out, plan_.budget.unit_sigma, 1, noise),
      scales_(measure_scales(log, training_, plan_.shares.scales, plan_.budget.name_delta)) {
  if (!log.layout.is_continuous && scales_.actions.size() == 1) {
    throw UnusableLog(
        "the log explores too little to learn from: only one action was taken by enough users");
  }
}

double LogLearning::discount() const {
  return settings_.discount.value_or(1 - 1 / std::clamp(scales_.horizon, 20.0, 100.0));
}

LogFit::Task LogLearning::fit_task(const PackedLog& packed, Key key) const {
  LogFit::Task task = bare_fit_task(packed, scales_, plan_.training, key);
  LogFitSettings& fit = task.settings;
  fit.steps = static_cast<int>(plan_.sampling.steps);
  fit.sample_rate = static_cast<float>(plan_.sampling.sample_rate);
  fit.sigma = plan_.sigma > 0 ? std::nextafter(static_cast<float>(plan_.sigma), kInfinity) : 0;
  const double bound = scales_.reward_bound / scales_.reward.scale;
  if (!fit.shape.needs_planning()) {
    fit.reward_bound = static_cast<float>(bound);
    fit.reward_weight = static_cast<float>(std::max(std::sqrt(scales_.rows_per_user) / 1.5, 1.0));
    const Mlp net = fitted_net(settings_, fit.shape.features, 1, fit.shape.actions);
    const double for_habit = log_.layout.has_propensity ? 1e-4 : 0.05;
    add_log_net(fit, kHabit, net, kHabitRate, for_habit, 1);
    add_log_net(fit, kOutcome, net, settings_.rate.value_or(0.005), 1 - for_habit, 1);
    return task;
  }
  add_model_nets(fit, settings_);
  const double episodes = std::max(scales_.rows_per_user / scales_.horizon, 1.0);
  fit.end_weight = fit.shape.is_sequential ? static_cast<float>(1 / std::sqrt(episodes)) : 0;
  // A reward that is all but constant would only take from what the endings get.
  const bool varies =
      scales_.reward.scale > 1e-3 * std::abs(scales_.reward.centre) || !scales_.may_end;
  fit.reward_weight =
      varies ? static_cast<float>(1 / std::max(bound, std::sqrt(scales_.rows_per_user))) : 0;
  return task;
}

void LogLearning::take_fit(FittedNets& nets) {
  const bool holds_out = plan_.holds_out;
  UserQueries& judged = holds_out ? held_out_ : training_;
  const double for_exploration = holds_out ? 0.15 : plan_.shares.exploration;
  const double for_value = holds_out ? 1 - for_exploration : plan_.shares.value;
  LogJudge judge(log_, scales_, nets, noise_);
  judge.require_exploration(judged, for_exploration);
  if (log_.layout.needs_planning()) {
    worth_ = {.logged_value = judge.logged_value(judged, for_value),
              .why_no_value =
                  "a model overrates the policy that was planned in it, and the log "
                  "alone cannot check that"};
    return;
  }
  bandit_policy_ = judge.choose(training_, plan_.shares.choice, plan_.budget.unit_sigma);
  worth_ = holds_out ? judge.evaluate(judged, for_value, bandit_policy_)
                     : Worth{.logged_value = judge.logged_value(judged, for_value),
                             .why_no_value = "there are too few users to hold any out"};

  const Mlp& net = nets.settings().nets[kOutcome].net;
  const std::span<const float> fitted = nets.parameters(kOutcome);
  policy_ = {net, {fitted.begin(), fitted.end()}, {}, bandit_policy_.constant};
  if (policy_.constant) std::ranges::fill(policy_.parameters, 0);
  for (int i = 0; i < net.last().outputs; ++i) {
    policy_.parameters[net.last().biases + i] +=
        policy_.constant ? (i == policy_.constant ? 1.0F : 0.0F) : -bandit_policy_.handicaps[i];
  }
}

ModelPpo::Task LogLearning::plan_task(FittedNets& nets, Key key) const {
  const LogFitSettings& fit = nets.settings();
  const LogShape& shape = fit.shape;
  ModelPpo::Task task;
  ModelPpo::Settings& model = task.settings = planning_in(fit, settings_);
  model.may_end = scales_.may_end;
  // A constant in the reward matters only where actions can end an episode.
  const double offset = scales_.may_end ? scales_.reward.centre : 0;
  const double gain = fit.reward_weight > 0 ? scales_.reward.scale : 0;
  const double steps = shape.is_sequential ? 1 / std::max(1 - discount(), 1e-3) : 1;
  const double unit = std::hypot(offset, scales_.reward.scale) * std::sqrt(steps);
  model.reward_gain = static_cast<float>(gain / unit);
  model.reward_offset = static_cast<float>(offset / unit);
  model.caution = static_cast<float>(settings_.caution / std::sqrt(steps));

  model.ppo.key = key;
  model.ppo.discount = static_cast<float>(discount());
  task.features.assign(nets.inputs().begin(), nets.inputs().begin() + shape.features);
  for (const int role : {kChange, kOutcome})
    task.model.insert(task.model.end(), nets.parameters(role).begin(), nets.parameters(role).end());
  task.starts = draw_starts(scales_, nets, key, model.starts);
  return task;
}

void LogLearning::take_plan(const ModelPpo::Task& task, std::span<const float> trained) {
  const NetPair& pair = task.settings.ppo.pair;
  const auto part = [&](int first, int count) {
    return std::vector(trained.begin() + first, trained.begin() + first + count);
  };
  policy_ = {pair.nets[kActor], part(0, pair.nets[kActor].parameters),
             part(pair.deviations_offset(), log_.layout.is_continuous ? pair.actions() : 0)};
}

LogFit::Task cloning_task(const PackedLog& packed, const LogScales& scales,
                          std::span<const User> members, const CloningSettings& settings, Key key) {
  constexpr double kNoClip = 1e3;
  LogFit::Task task = bare_fit_task(packed, scales, members, key);
  LogFitSettings& fit = task.settings;
  fit.steps = settings.steps;
  fit.sample_rate = static_cast<float>(std::min(settings.batch / std::max(fit.members, 1), 1.0));
  add_log_net(fit, kHabit,
              Mlp(fit.shape.features, settings.hidden, fit.shape.actions, Activation::kTanh),
              settings.rate, kNoClip * kNoClip, kNoClip);
  return task;
}

}  // namespace tacit
