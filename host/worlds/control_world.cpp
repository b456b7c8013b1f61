#include "host/worlds/control_world.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/base/world_call.h"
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
  for (int i = 0; facts.action_low != nullptr && i < facts.defaults.sizes.actions; ++i) {
    const float low = facts.action_low[i];
    const float high = facts.action_high[i];
    if (low < high && std::isfinite(high - low)) continue;
    throw InputError(place, fmt::format("kActionLow[{0}] is {1} and kActionHigh[{0}] is {2}; both "
                                        "must be finite, and the first must be the lower",
                                        i, low, high));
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
                 built_in_facts<MountainCar>(2)},
      BuiltInEnv{"pendulum", "swing a rod up with a continuous torque, as in Pendulum-v1",
                 built_in_facts<Pendulum>(3)},
      BuiltInEnv{"mountain-car-continuous",
                 "the valley with a throttle, as in MountainCarContinuous-v0",
                 built_in_facts<ContinuousCar>(4)}};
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
  if (file_ && table_names().empty()) check_what_it_writes(facts_.defaults);
}

ControlWorld::ControlWorld(const Json& described, const std::filesystem::path& folder)
    : folder_(folder) {
  try {
    name_ = place_ = described.at("name").get<std::string>();
    described.at("parameters").get_to(parameters_);
    described.at("measures").get_to(measures_);
    hash_ = described.value("hash", "");
    facts_.defaults.sizes.is_continuous = described.value("continuous", false);
    recorded_ = described.value("tables", recorded_);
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
  if (sizes().is_continuous) described["continuous"] = true;
  if (!recorded_.empty()) described["tables"] = recorded_;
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

void ControlWorld::check_what_it_writes(const AnyWorld& world) const {
  const auto check = [&](bool in_view, const char* rule, int most) {
    bool is_too_much = false;
    WorldCall::run(place_, [&] { is_too_much = facts_.writes_too_much(world, in_view); });
    if (is_too_much) throw InputError(place_, fmt::format("{}, which is {}", rule, most));
  };
  check(false, "observe() writes more numbers than kObservations", sizes().observations);
  check(true, "view() writes more numbers than kViewed", sizes().viewed);
}

ActionBox ControlWorld::box() const {
  if (!sizes().is_continuous) return {};
  return {{facts_.action_low, facts_.action_low + sizes().actions},
          {facts_.action_high, facts_.action_high + sizes().actions}};
}

std::vector<std::string> ControlWorld::table_names() const {
  std::vector<std::string> names;
  for (int i = 0; i < facts_.parameter_count; ++i) {
    if (is_table(i)) names.push_back(parameters_[i]);
  }
  return names;
}

void ControlWorld::load_tables(const Study& study, const Context& context) {
  if (table_names().empty()) return;
  AnyWorld trial = facts_.defaults;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (!is_table(i)) continue;
    tables_.load(study, parameters_[i], context);
    const std::optional<WorldTable> table = tables_.any_for(parameters_[i]);
    if (!table) throw lacks_table(i);
    put_table(trial, i, *table);
  }
  recorded_.update(tables_.described());
  check_what_it_writes(trial);
}

InputError ControlWorld::lacks_table(std::size_t index) const {
  return {place_,
          fmt::format("its table {0} needs a file; set env.{0} to one", parameters_[index])};
}

void ControlWorld::put_table(AnyWorld& world, std::size_t index, const WorldTable& table) const {
  std::memcpy(world.bytes + facts_.parameters[index].offset, &table, sizeof(table));
}

void ControlWorld::place_tables(AnyWorld& world, Backend& backend) const {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (!is_table(i)) continue;
    WorldTable table;
    std::memcpy(&table, world.bytes + facts_.parameters[i].offset, sizeof(table));
    put_table(world, i, tables_.placed(table, backend));
  }
}

std::optional<std::string> ControlWorld::key_for(std::size_t index, const Settings& settings,
                                                 const std::string& agent) const {
  for (const std::string& prefix : {"rewards." + agent + ".", std::string("env.")}) {
    if (settings.all().contains(prefix + parameters_[index])) return prefix + parameters_[index];
  }
  return std::nullopt;
}

ControlEnv ControlWorld::env(const Settings& settings, const std::string& agent,
                             TableRows rows) const {
  ControlEnv env{facts_.defaults};
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::optional<std::string> key = key_for(i, settings, agent);
    if (is_table(i)) {
      if (!key) throw lacks_table(i);
      put_table(env, i, tables_.rows_of(settings, *key, rows));
    } else if (key) {
      set_parameter(env, i, *key, settings);
    }
  }
  return env;
}

int ControlWorld::held_out_blocks(const Settings& settings, const std::string& agent) const {
  int fewest = 0;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::optional<std::string> key = key_for(i, settings, agent);
    const int blocks = is_table(i) && key ? tables_.held_out_blocks(settings, *key) : 0;
    if (blocks > 0 && (fewest == 0 || blocks < fewest)) fewest = blocks;
  }
  return fewest;
}

std::string ControlWorld::status_of(const WorldFault& fault) {
  return fault.observation >= 0 ? "observation-not-finite" : "reward-not-finite";
}

// A state that is not finite often spoils the reward too, so the observation is named first.
InputError ControlWorld::explain(const WorldFault& fault) const {
  const int in_view = fault.observation - sizes().observations;
  const std::string what =
      fault.observation < 0
          ? "step() returned a reward"
          : fmt::format("{}() wrote a number to out[{}]", in_view < 0 ? "observe" : "view",
                        in_view < 0 ? fault.observation : in_view);
  return {place_, what + " that is not finite. Look for " +
                      (table_names().empty() ? "" : "a row or column outside a table, ") +
                      "a division by zero, the root or logarithm of a "
                      "negative number, or a state that grows without limit"};
}

void apply_parameters(const Study& study, std::span<ControlWorld> worlds, const Context& context) {
  std::vector<std::string> parameters;
  std::vector<std::string> tables;
  if (study.settings.all().value("reference", "trained") != "trained")
    tables.emplace_back("reference");
  for (const ControlWorld& world : worlds) {
    for (const std::string& parameter : world.parameters()) {
      if (std::ranges::count(parameters, parameter) == 0) parameters.push_back(parameter);
    }
    for (const std::string& table : world.table_names()) tables.push_back(table);
  }
  for (const auto& [key, value, place] : study.parameter_values()) {
    const bool holds_out = key.starts_with("hold_out.");
    const std::vector<std::string>& known = holds_out ? tables : parameters;
    if (std::ranges::count(known, parameter_in(key)) > 0) continue;
    const std::string kind = holds_out ? "table" : "parameter";
    const std::string cause = known.empty() ? "TACIT_ENVIRONMENT names no " + kind
                                            : unknown(kind, parameter_in(key), known);
    throw InputError(
        place, fmt::format("{} is not in {}: {}", key,
                           worlds.size() == 1 ? worlds[0].name() : "any listed world", cause));
  }
  for (ControlWorld& world : worlds) world.load_tables(study, context);
}

}  // namespace tacit
