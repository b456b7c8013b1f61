#include "host/worlds/control_world.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/worlds/compile/cache.h"

namespace tacit {
namespace {

constexpr std::size_t kMaxWorldFileBytes = 4 * kMebibyte;

// `which` is its place in ControlEnv.
template <class World>
WorldFacts built_in_facts(int which) {
  WorldFacts facts = facts_of<World>();
  facts.defaults.which = which;
  facts.defaults.sizes.state_words = kStateRows<ControlEnv>;
  return facts;
}

void check_facts(const WorldFacts& facts, const std::string& place) {
  if (facts.observes_too_much) {
    throw InputError(place,
                     fmt::format("observe() writes more numbers than kObservations, which is {}",
                                 facts.defaults.sizes.observations));
  }
  for (int i = 0; facts.scales != nullptr && i < facts.defaults.sizes.observations; ++i) {
    if (facts.scales[i] > 0 && std::isnormal(facts.scales[i])) continue;
    throw InputError(place, fmt::format("kScales[{}] is {}, and a scale must be a number above 0",
                                        i, facts.scales[i]));
  }
}

}  // namespace

std::span<const BuiltInEnv> built_in_envs() {
  static const std::array all = {
      BuiltInEnv{"cartpole", "balance a pole, as in Gymnasium's CartPole-v1",
                 built_in_facts<CartPole>(0)},
      BuiltInEnv{"acrobot", "swing two links up, as in Acrobot-v1", built_in_facts<Acrobot>(1)},
      BuiltInEnv{"mountain-car", "drive out of a valley, as in MountainCar-v0",
                 built_in_facts<MountainCar>(2)}};
  return all;
}

ControlWorld::ControlWorld(const std::string& source, const std::filesystem::path& base,
                           const std::string& place, const Context& context)
    : name_(source), place_(source) {
  const std::vector<std::string> names = names_of(built_in_envs());
  const auto path =
      std::count(names.begin(), names.end(), source) > 0 ? std::nullopt : find_path(source, base);
  if (path) {
    name_ = valid_text(path->stem());
    place_ = valid_text(*path);
    text_ = read_text(*path, kMaxWorldFileBytes, context.encoding);
    hash_ = hash_of(text_);
    file_ = std::make_shared<const WorldFile>(SourceFile{place_, text_}, context);
    facts_ = file_->facts();
    check_facts(facts_, place_);
  } else if (source.find_first_of("./") != std::string::npos) {
    throw InputError(place, quote(source) + " is no file");
  } else {
    facts_ = find_named(built_in_envs(), source, "world", place).facts;
  }
  for (const std::string_view parameter : split(facts_.parameter_names, ',')) {
    if (!parameter.empty()) parameters_.emplace_back(trim(parameter));
  }
  for (int i = 0; i < facts_.parameter_count; ++i) {
    if (const int offset = facts_.parameters[i].offset; offset < 0 || offset >= AnyWorld::kMaxBytes)
      throw InputError(place_, "TACIT_ENVIRONMENT names " + parameters_[i] +
                                   ", which must be a member that is not static");
  }
  for (int i = 0; i < facts_.measure_count; ++i) {
    const std::string measure = valid_text(facts_.measures[i] == nullptr ? "" : facts_.measures[i]);
    if (measure.empty() || std::count(measures_.begin(), measures_.end(), measure) > 0)
      throw InputError(place_, "each of kMeasures needs a name of its own");
    measures_.push_back(measure);
  }
}

ControlWorld::ControlWorld(const Json& described, const std::filesystem::path& folder)
    : folder_(folder) {
  try {
    name_ = place_ = described.at("name").get<std::string>();
    described.at("parameters").get_to(parameters_);
    described.at("measures").get_to(measures_);
    hash_ = described.value("hash", "");
  } catch (const Json::exception& error) {
    throw InputError(folder / "manifest.json",
                     std::string("a world in it is damaged: ") + error.what());
  }
  if (name_.find('/') != std::string::npos)
    throw InputError(folder / "manifest.json", quote(name_) + " cannot be a world's name");
}

bool ControlWorld::has_parameter(const std::string& parameter) const {
  return std::count(parameters_.begin(), parameters_.end(), parameter) > 0;
}

std::vector<std::string> ControlWorld::measure_columns() const {
  std::vector<std::string> columns;
  for (const std::string& measure : measures_) columns.push_back("measure." + measure);
  return columns;
}

Json ControlWorld::describe() const {
  Json described = {{"name", name_}, {"parameters", parameters_}, {"measures", measures_}};
  if (!hash_.empty()) described["hash"] = hash_;
  return described;
}

Files ControlWorld::files() const {
  if (hash_.empty()) return {};
  if (file_) return {{stored_path(), text_}};
  const std::string text = read_text(folder_ / stored_path(), kMaxWorldFileBytes);
  if (hash_of(text) != hash_)
    throw InputError(folder_ / stored_path(), "this is not the file that the runs were made with");
  return {{stored_path(), text}};
}

void ControlWorld::set_parameter(AnyWorld& world, std::size_t index, const std::string& key,
                                 const Settings& settings) const {
  using Type = WorldFacts::Parameter::Type;
  const WorldFacts::Parameter& parameter = facts_.parameters[index];
  const Json& value = settings.at(key);
  const auto put = [&](auto typed, bool fits, const char* accepts) {
    settings.require(
        fits, {key},
        fmt::format("{} takes {} in {}, not {}", key, accepts, place_, to_text(value)));
    std::memcpy(world.bytes + parameter.offset, &typed, sizeof(typed));
  };
  if (parameter.type == Type::kBool) return put(value == true, value.is_boolean(), "true or false");
  const double number = value.is_number() ? value.get<double>() : 0;
  if (parameter.type == Type::kDouble) return put(number, value.is_number(), "a number");
  if (parameter.type == Type::kFloat)
    return put(static_cast<float>(number), value.is_number(), "a number");
  const auto whole = static_cast<int>(std::clamp<double>(number, INT32_MIN, INT32_MAX));
  put(whole, value.is_number() && whole == number, "a whole number that fits an int");
}

ControlEnv ControlWorld::env(const Settings& settings, const std::string& agent) const {
  ControlEnv env{facts_.defaults};
  for (const std::string& prefix : {std::string("env."), "rewards." + agent + "."}) {
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const std::string key = prefix + parameters_[i];
      if (settings.all().contains(key)) set_parameter(env, i, key, settings);
    }
  }
  return env;
}

std::string ControlWorld::status_of(const WorldFault& fault) {
  return fault.observation >= 0 ? "observation-not-finite" : "reward-not-finite";
}

// A state that is not finite often spoils the reward too, so the observation is named first.
InputError ControlWorld::explain(const WorldFault& fault) const {
  const std::string what =
      fault.observation >= 0 ? fmt::format("observe() wrote a number to out[{}]", fault.observation)
                             : "step() returned a reward";
  return {place_,
          what +
              " that is not finite. Look for a division by zero, the root or logarithm of a "
              "negative number, or a state that grows without limit"};
}

void check_parameter_keys(const Study& study, std::span<const ControlWorld> worlds) {
  std::vector<std::string> known;
  for (const ControlWorld& world : worlds) {
    for (const std::string& parameter : world.parameters()) {
      if (std::count(known.begin(), known.end(), parameter) == 0) known.push_back(parameter);
    }
  }
  const Settings settings = study.settings_at(0);
  for (const auto& item : settings.all().items()) {
    const std::string& key = item.key();
    if (!is_parameter_key(key)) continue;
    const std::size_t dot = key.find('.', key.starts_with("env.") ? 0 : key.find('.') + 1);
    const std::string parameter = key.substr(dot + 1);
    if (std::count(known.begin(), known.end(), parameter) > 0) continue;
    const std::string cause = known.empty() ? "TACIT_ENVIRONMENT names no parameter"
                                            : unknown("parameter", parameter, known);
    throw InputError(
        settings.place({key}),
        fmt::format("{} is not in {}: {}", key,
                    worlds.size() == 1 ? worlds[0].name() : "any listed world", cause));
  }
}

}  // namespace tacit
