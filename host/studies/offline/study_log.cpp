#include "host/studies/offline/study_log.h"

#include <algorithm>
#include <cstring>

#include "core/key.h"
#include "core/shuffle.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/studies/control/runs.h"

namespace tacit {
namespace {

PlainNet behaviour_in(const ControlWorld& world, const Settings& settings, Backend& backend,
                      const Context& context) {
  const int steps = settings.integer("behaviour.steps");
  if (steps == 0) return {};
  auto own = std::make_shared<Settings>(StudyKind::kControl);
  for (const auto& [name, value] : settings.parameters("env."))
    own->set("env." + name, value, settings.place({"env." + name}));
  const int round = own->integer("ppo.envs") * own->integer("ppo.horizon");
  own->set("ppo.steps", std::max(steps, round), settings.place({"behaviour.steps"}));
  const ControlRun run{&world, &find_named(control_methods(), "ppo", "method", ""), own};
  const ControlOutcome outcome = run_control({&run, 1}, backend, stop_check(context)).front();
  if (outcome.fault) throw world.explain(outcome.fault);
  settings.require(outcome.is_ok(), {"behaviour.steps"}, "the training of the behaviour diverged");
  return outcome.policy;
}

void add_game(FeatureLog& log, const ControlRecording::Settings& played, const float* row,
              const ActionBox& box) {
  const LogLayout& layout = log.layout;
  const auto user = static_cast<User>(log.users.size());
  log.users.push_back({.episodes = 1});
  std::vector<double> cells(layout.width());
  for (int step = 0; step < played.env.sizes.max_steps; ++step, row += played.width()) {
    std::copy_n(row, played.width() + layout.features, cells.begin());
    for (int i = 0; i < layout.actions; ++i) {
      const float action = row[layout.features + i];
      cells[layout.features + i] = layout.is_continuous
                                       ? within_bounds(action, box.low[i], box.high[i])
                                       : name_cell(log.names.id_of(std::to_string(to_int(action))));
    }
    log.add_row(user, cells);
    if (cells[layout.mark()] != 0) return;
  }
}

LogScales scales_without_noise(const FeatureLog& log) {
  SecretNoise noise(bytes_from({}));
  const LogPlan plan(log.layout, log.all_users(), {}, HUGE_VAL, 1e-5, noise);
  UserQueries queries(log.all_users(), plan.budget.unit_sigma, 1, noise);
  return measure_scales(log, queries, plan.shares.scales, plan.budget.name_delta);
}

}  // namespace

SecretNoise::FillBytes bytes_from(Key key) {
  return [key, step = 0](std::span<std::uint8_t> bytes) mutable {
    const Stream stream{key, Purpose::kRewardNoise, step++};
    for (int i = 0; !bytes.empty(); ++i) {
      const auto draw = stream.draw(i);
      const std::size_t count = std::min(bytes.size(), sizeof(draw));
      std::memcpy(bytes.data(), &draw, count);
      bytes = bytes.subspan(count);
    }
  };
}

NamedLog play_log(const ControlWorld& world, const Settings& settings, int users, Backend& backend,
                  const Context& context) {
  constexpr int kFloatsAtOnce = 1 << 24;
  const PlainNet behaviour = behaviour_in(world, settings, backend, context);
  ControlRecording::Settings played{KeyHasher().add_text("a played log").key(), world.env(settings),
                                    behaviour.net, settings.real32("behaviour.random")};
  const WorldSizes& sizes = world.sizes();
  settings.require(1.0 * (sizes.max_steps + 1) * played.width() <= 0.25 * kFloatsAtOnce &&
                       sizes.max_steps <= kMostUserRows,
                   {"env"}, "this world's episodes are too long to log");
  NamedLog named{
      FeatureLog({sizes.observations, played.action_numbers(), sizes.is_continuous, true}), {}};
  for (int i = 0; i < sizes.observations; ++i) named.columns.push_back("obs_" + std::to_string(i));
  for (; played.first_game < users; played.first_game += played.games) {
    played.games = std::min(users - played.first_game, kFloatsAtOnce / played.floats_per_game());
    const auto games = world.run<ControlRecording>(backend, {{played, behaviour.parameters}},
                                                   stop_check(context))[0];
    if (games.fault) throw world.explain(games.fault);
    for (int game = 0; game < played.games; ++game)
      add_game(named.log, played, &games.steps[game * played.floats_per_game()], world.box());
  }
  named.log.sort_by_user();
  return named;
}

StudyLog::StudyLog(NamedLog named, bool has_world)
    : named_(std::move(named)),
      exact_(scales_without_noise(named_.log)),
      packed_(named_.log, exact_) {
  const FeatureLog& log = named_.log;
  const bool scores = !has_world && !log.layout.needs_planning();
  const Shuffle order({{}, Purpose::kShuffle, 0}, static_cast<int>(log.users.size()));
  for (const User user : log.all_users()) {
    if (log.users[user].rows == 0) continue;
    (scores && order(static_cast<int>(user)) % 4 == 0 ? scorers_ : learners_).push_back(user);
  }
  const std::vector<User>& measured = scores ? scorers_ : learners_;
  for (const User user : measured) {
    const UserFacts& facts = log.users[user];
    const double episodes = log.layout.is_sequential ? facts.episodes : facts.rows;
    for (const std::uint32_t row : log.rows_of(user))
      logged_return_ += log.row(row)[log.layout.reward()] / episodes / std::ssize(measured);
  }
}

std::vector<User> StudyLog::some_users(std::size_t count, std::int64_t seed) const {
  const Shuffle order({KeyHasher().add_integer(seed).key(), Purpose::kShuffle, 0},
                      static_cast<int>(users()));
  std::vector<User> some;
  for (std::size_t i = 0; i < count; ++i) some.push_back(learners_[order(static_cast<int>(i))]);
  std::ranges::sort(some);
  return some;
}

double StudyLog::score(const LogPolicy& policy, const LogScales& scales) const {
  if (scorers_.empty()) return NAN;
  LogFit::Task task = cloning_task(packed_, scales, {}, {}, {});
  task.settings.nets[kHabit].net = policy.net;
  task.settings.parameters = policy.net.parameters;
  const LogShape& shape = task.settings.shape;
  task.inputs[shape.reward()].limit = kFirstName;
  FittedNets nets(task, policy.parameters);
  SecretNoise draws(bytes_from({}));
  // By action: its rows, and the weights and the rewards of those in which the policy takes it.
  std::vector<double> taken(shape.actions), weights(shape.actions), rewards(shape.actions);
  for (const User user : scorers_) {
    const Matrix batch = nets.fetch(user, draws);
    const Matrix outputs = nets.run(kHabit, batch);
    for (int i = 0; i < batch.columns; ++i) {
      for (int k = 0; k < shape.actions; ++k)
        taken[k] += *batch.at(shape.weight(), i) * *batch.at(shape.features + k, i);
      const int action = Categorical<float>::best(outputs, shape.actions, i).action;
      const double weight = *batch.at(shape.weight(), i) * *batch.at(shape.features + action, i) /
                            *batch.at(shape.propensity(), i);
      weights[action] += weight;
      rewards[action] += weight * *batch.at(shape.reward(), i);
    }
  }
  double weight = 0;
  double reward = 0;
  for (int k = 0; k < shape.actions; ++k) {
    const double share = named_.log.layout.has_propensity ? 1 : std::max(taken[k], 1e-9);
    weight += weights[k] / share;
    reward += rewards[k] / share;
  }
  return scales.reward.centre + scales.reward.scale * reward / weight;
}

// The scales fold into the first layer, and the actions' ranges or names into the last.
PlainNet StudyLog::for_world(const LogPolicy& policy, const LogScales& scales,
                             const ControlWorld& world) const {
  const Mlp& net = policy.net;
  const int last = net.depth - 1;
  std::vector<int> hidden;
  for (int i = 0; i < last; ++i) hidden.push_back(net.layers[i].outputs);
  PlainNet own{Mlp(world.sizes().observations, hidden, world.sizes().actions, net.activation), {}};
  own.parameters.resize(own.net.parameters);
  own.box = world.box();
  if (world.sizes().is_continuous) own.head = HeadKind::kGaussian;
  own.log_deviations.resize(own.box.low.size());
  std::fill_n(&own.parameters[own.net.last().biases], world.sizes().actions, -1e30F);
  for (int layer = 0; layer <= last; ++layer) {
    for (int to = 0; to < net.layers[layer].outputs; ++to) {
      double place = to;
      double gain = 1;
      double bias = 0;
      if (layer == last && scales.actions[to].name) {
        place = parse_number(named_.log.names[*scales.actions[to].name]).value_or(-1);
      } else if (layer == last) {
        const double half = (own.box.high[to] - own.box.low[to]) / 2;
        gain = scales.actions[to].scale / half;
        bias = (scales.actions[to].centre - own.box.low[to]) / half - 1;
      }
      if (!(place >= 0 && place < own.net.layers[layer].outputs)) continue;
      bias += gain * policy.parameters[net.layers[layer].biases + to];
      for (int from = 0; from < net.layers[layer].inputs; ++from) {
        const ScaledInput input = layer == 0 ? scales.features[from] : ScaledInput{from};
        if (input.name) continue;
        const double weight =
            gain * policy.parameters[net.weight_index(layer, from, to)] / input.scale;
        own.parameters[own.net.weight_index(layer, input.column, static_cast<int>(place))] =
            static_cast<float>(weight);
        bias -= weight * input.centre;
      }
      own.parameters[own.net.layers[layer].biases + static_cast<int>(place)] =
          static_cast<float>(bias);
    }
  }
  return own;
}

}  // namespace tacit
