#include "host/studies/shadows/world_shadows.h"

#include <cstring>

#include <fmt/format.h>

#include "core/key.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text.h"
#include "host/data/release_folder.h"
#include "host/studies/control/runs.h"
#include "host/worlds/compile/cache.h"

namespace tacit {
namespace {

using ParameterType = WorldFacts::Parameter::Type;

const WorldFacts::Parameter& parameter_named(const ControlWorld& world, const std::string& name) {
  const std::vector<std::string>& names = world.parameters();
  return world.facts().parameters[std::ranges::find(names, name) - names.begin()];
}

template <class Plain>
Plain plain_at(const void* bytes) {
  Plain value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

template <class Plain>
void append_plain(std::string& bytes, const Plain& value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// In the cache each is followed by its parameters. Only the build that wrote it reads it.
struct KeptShadow {
  double mean_return, random_return;
  Mlp net;
  HeadKind head;
  bool is_ok;
};

constexpr std::size_t kChecksumLetters = 8;

std::string pack_shadows(const std::vector<ShadowPolicy>& shadows) {
  std::string bytes;
  for (const auto& [is_ok, mean_return, random_return, policy] : shadows) {
    append_plain(bytes, KeptShadow{mean_return, random_return, policy.net, policy.head, is_ok});
    for (const float parameter : policy.parameters) append_plain(bytes, parameter);
  }
  return policy_checksum(bytes) + bytes;
}

// Empty if the file is damaged.
std::vector<ShadowPolicy> unpack_shadows(std::string_view bytes, const ActionBox& box) {
  std::vector<ShadowPolicy> shadows;
  if (bytes.size() < kChecksumLetters ||
      !bytes.starts_with(policy_checksum(bytes.substr(kChecksumLetters))))
    return shadows;
  for (std::size_t place = kChecksumLetters; place < bytes.size();) {
    const auto kept = plain_at<KeptShadow>(&bytes[place]);
    place += sizeof(kept);
    PlainNet policy{kept.net, std::vector<float>(kept.net.parameters), kept.head, {}, box};
    for (float& parameter : policy.parameters) {
      parameter = plain_at<float>(&bytes[place]);
      place += sizeof(float);
    }
    shadows.push_back({kept.is_ok, kept.mean_return, kept.random_return, std::move(policy)});
  }
  return shadows;
}

// All that decides the shadows. A secret's true value does not.
std::string shadow_recipe(const ShadowPlan& plan, int first, int end, const Backend& backend) {
  Json recipe = {plan.world->describe(),
                 plan.world->compiler(backend),
                 backend.device(),
                 plan.seed,
                 first,
                 end,
                 plan.noise,
                 plan.bounds};
  for (const SecretParameter& secret : plan.secrets)
    recipe.push_back({secret.range.name, secret.range.low, secret.range.high});
  for (const ShadowLearner& learner : plan.learners) {
    auto values = learner.settings.all().get<std::map<std::string, Json>>();
    for (const SecretParameter& secret : plan.secrets) values.erase("env." + secret.range.name);
    recipe.push_back({learner.method->name, json_number(learner.epsilon), values});
  }
  return "shadows " + recipe.dump();
}

std::vector<ShadowPolicy> sweep_shadows(const ShadowPlan& plan, int first, int count,
                                        Backend& backend, const Context& context) {
  std::vector<double> work;
  for (int i = 0; i < std::ssize(plan.learners); ++i) {
    work.push_back(run_cost(plan.run_of(i)).work);
    compile_ahead(plan.run_of(i), backend, context);
  }
  const auto turn_of = [&](std::size_t run) { return (first + run) % plan.learners.size(); };
  const auto work_of = [&](std::size_t run) { return work[turn_of(run)]; };
  const auto share_kernels = [&](std::size_t run, std::size_t other) {
    return plan.learners[turn_of(run)].method == plan.learners[turn_of(other)].method;
  };
  double total = 0;
  for (int run = 0; run < count; ++run) total += work_of(run);
  Progress progress(context, "shadows", total, count);
  FaultNotices notices;
  std::vector<ShadowPolicy> shadows(count);
  const auto train = [&](RunWave& wave) {
    std::vector<ControlRun> runs;
    for (const std::size_t run : wave.runs)
      runs.push_back(plan.run_of(first + static_cast<int>(run)));
    std::vector<ControlOutcome> outcomes = run_control(runs, backend, wave.on_progress);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      ControlOutcome& outcome = outcomes[i];
      notices.tell(*plan.world, outcome, context);
      if (!outcome.is_ok()) continue;
      shadows[wave.runs[i]] = {true, outcome.games.reward, outcome.random_return,
                               std::move(outcome.policy)};
    }
    progress.advance(0, runs.size());
  };
  run_stages({{first_runs(count), train, work_of, share_kernels}}, {backend, context, progress});
  return shadows;
}

}  // namespace

std::vector<ShadowLearner> mix_of_learners(const ControlWorld& world, const Settings& given) {
  constexpr int kSteps = 61'440;
  const bool is_continuous = world.sizes().is_continuous;
  const Json small = {
      {"ppo.steps", kSteps},
      {"ppo.hidden", {32, 32}},
      {"dqn.steps", kSteps},
      {"dqn.hidden", {32, 32}},
      {"actor_critic.users", std::clamp(8 * kSteps / world.facts().max_steps, 64, 4096)}};
  const auto learner = [&](const char* method, const Json& changes) {
    ShadowLearner own{&find_named(control_methods(), method, "method", ""), given};
    for (const Json* values : {&small, &changes}) {
      for (const auto& [key, value] : values->items()) {
        if (!given.was_set(key)) own.settings.set(key, value, "the mix of learners");
      }
    }
    return own;
  };
  // In so few steps, continuous control is learnt only with a short horizon. Elsewhere another
  // discount would be mistaken for another world.
  const Json quick = is_continuous ? Json{{"discount", 0.95}, {"ppo.horizon", 32}} : Json();
  const ShadowLearner plain = learner("ppo", {});
  return {plain,
          learner("ppo", quick),
          learner("ppo", {{"ppo.activation", "relu"}}),
          learner(is_continuous ? "actor-critic" : "dqn", {}),
          plain,
          learner("ppo", quick),
          learner("ppo", {{"ppo.entropy", 0}})};
}

ParameterType parameter_type_of(const ControlWorld& world, const std::string& name) {
  return parameter_named(world, name).type;
}

double parameter_value(const ControlWorld& world, const Settings& settings,
                       const std::string& name) {
  if (const Json set = settings.all().value("env." + name, Json()); set.is_number())
    return set.get<double>();
  const ControlEnv env = world.env(settings);
  const auto& [type, offset] = parameter_named(world, name);
  const void* bytes = env.bytes + offset;
  if (type == ParameterType::kDouble) return plain_at<double>(bytes);
  if (type == ParameterType::kInt) return plain_at<int>(bytes);
  if (type == ParameterType::kBool) return plain_at<bool>(bytes) ? 1 : 0;
  // As it was written: 0.4, and not 0.4000000059.
  return parse_number(fmt::format("{}", plain_at<float>(bytes))).value_or(NAN);
}

double ShadowPlan::secret_of(int shadow, const SecretParameter& secret) const {
  const auto& [name, low, high] = secret.range;
  const Key key = KeyHasher().add_integer(seed).add_text(name).key();
  const double share = Stream{key, Purpose::kStart, shadow}.draw(0).x * 0x1p-32;
  return secret.is_whole ? low + std::floor(share * (high - low + 1)) : std::lerp(low, high, share);
}

ParameterValues ShadowPlan::world_of(int shadow) const {
  ParameterValues values;
  for (const SecretParameter& secret : secrets)
    values[secret.range.name] = secret_of(shadow, secret);
  for (const auto& [name, deviation] : noise) {
    values.try_emplace(name, parameter_value(*world, learners.front().settings, name));
    const Key key = KeyHasher().add_integer(seed).add_text(name).key();
    const auto draw = Stream{key, Purpose::kRewardNoise, shadow}.draw(0);
    double& value = values[name];
    value += deviation * normal_pair(draw.x, draw.y).first;
    if (const auto kept = bounds.find(name); kept != bounds.end())
      value = std::clamp(value, kept->second.first, kept->second.second);
    const ParameterType type = parameter_type_of(*world, name);
    if (type == ParameterType::kInt) value = std::round(value);
    if (type == ParameterType::kBool) value = value > 0.5 ? 1 : 0;
  }
  return values;
}

// Runs that share a seed share their luck, and an attacker would learn that in place of the secret.
// A seed fits an int, as other libraries' must.
std::int64_t ShadowPlan::seed_of(int shadow) const {
  constexpr std::int64_t kFirstSeed = 1 << 30;
  const Key key = KeyHasher().add_integer(seed).add_text("shadows").key();
  return kFirstSeed + (key.low >> 3U) + shadow;
}

ControlRun ShadowPlan::run_of(int shadow) const {
  const ShadowLearner& learner = learners[shadow % learners.size()];
  auto settings = std::make_shared<Settings>(learner.settings);
  for (const auto& [name, value] : world_of(shadow)) {
    const bool is_flag = parameter_type_of(*world, name) == ParameterType::kBool;
    settings->set("env." + name, is_flag ? Json(value != 0) : Json(value), "--ranges " + name);
  }
  return {world, learner.method, std::move(settings), learner.epsilon, seed_of(shadow)};
}

ObservationBatch ShadowPlan::probes(Backend& backend, const Context& context) const {
  constexpr int kWorlds = 8, kProbesPerWorld = 64;
  std::vector<ControlRollout::Task> tasks;
  for (int shadow = 0; shadow < kWorlds; ++shadow) {
    const ControlRun run = run_of(shadow);
    auto& settings = tasks
                         .emplace_back(traced_again(random_games(*world, run.env(), run.seed),
                                                    world->facts().max_steps))
                         .settings;
    settings.games = settings.traced_games = std::min(settings.games, kProbesPerWorld);
  }
  const std::vector<Games> played = world->run<ControlRollout>(backend, tasks, stop_check(context));
  ObservationBatch batch;
  const int width = world->sizes().observations;
  for (int i = 0; i < width; ++i) batch.columns.push_back("obs_" + std::to_string(i));
  for (int own = 0; own < kWorlds; ++own) {
    const Games& games = played[own];
    if (games.fault) continue;
    const ControlRollout::Settings& settings = tasks[own].settings;
    for (int probe = 0; probe < kProbesPerWorld; ++probe) {
      const int game = probe % settings.traced_games;
      const auto draw = Stream{settings.key, Purpose::kBatch, probe}.draw(0);
      const int time = uniform_below(draw.x, games.traced_lengths[game]);
      const float* seen =
          &games.observations[(game * (settings.steps + 1) + time) * settings.floats_per_trace()];
      batch.numbers.insert(batch.numbers.end(), seen, seen + width);
    }
  }
  if (batch.numbers.empty()) throw world->explain(played.front().fault);
  return batch;
}

ShadowPlan::Trained ShadowPlan::train(int first, int end, Backend& backend,
                                      const Context& context) const {
  Trained trained{{}, true};
  const auto make = [&](const std::filesystem::path& output) {
    trained = {sweep_shadows(*this, first, end - first, backend, context), false};
    write_file(output, pack_shadows(trained.shadows));
  };
  const auto file = cached(shadow_recipe(*this, first, end, backend), ".shadows", make);
  if (trained.was_cached) trained.shadows = unpack_shadows(read_bytes(file), world->box());
  if (trained.shadows.empty()) make(file);
  return trained;
}

}  // namespace tacit
