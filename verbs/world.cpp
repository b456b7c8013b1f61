#include "verbs/world.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/arrays.h"
#include "host/data/map_parser.h"
#include "host/data/maps.h"
#include "host/data/mdp_remarks.h"
#include "host/data/policy_input.h"
#include "host/data/table/table_source.h"
#include "host/worlds/world_list.h"
#include "verbs/target_file.h"
#include "verbs/values.h"

namespace tacit {
namespace {

Settings overridden(Settings settings, const Overrides& overrides) {
  apply_overrides(settings, as_assignments(overrides));
  return settings;
}

std::shared_ptr<const World::Contents> contents_of(WorldSource source, const Overrides& overrides) {
  return std::shared_ptr<const World::Contents>(
      new World::Contents{std::move(source), overridden(Settings(StudyKind::kReward), overrides)});
}

// Without the terminal copies.
std::size_t named_states(const World& world) {
  const WorldSource& source = world.contents().source;
  return source.map ? source.map->tiles.size() : source.file->names.states.size();
}

}  // namespace

World World::from_map(const std::string& name_or_file, const Overrides& settings,
                      const std::string& encoding) {
  const std::vector<LakeMap> maps = load_maps(name_or_file, {}, "--map", encoding);
  if (maps.size() > 1) {
    throw InputError(
        "--map " + name_or_file,
        fmt::format("this names {} maps, such as '{}', and one is needed; `tacit sweep` takes many",
                    maps.size(), maps.front().name));
  }
  return World(contents_of({maps.front()}, settings));
}

World World::from_tiles(const std::vector<std::string>& rows, const Overrides& settings,
                        const std::string& name) {
  const std::string text = valid_text(fmt::format("{}", fmt::join(rows, "\n")));
  return World(contents_of({parse_maps(text, valid_text(name), "tiles").front()}, settings));
}

World World::from_mdp(const std::string& file, const Overrides& settings,
                      const std::string& encoding) {
  const Renames renames = renames_of(overridden(Settings(StudyKind::kReward), settings));
  return World(contents_of(load_mdp(file, {renames, encoding}), settings));
}

World World::from_table(const InputTable& table, const Overrides& settings) {
  const Renames renames = renames_of(overridden(Settings(StudyKind::kReward), settings));
  const auto file = std::make_shared<const MdpFile>(
      read_mdp(TableSource(table), valid_text(table.name), renames));
  return World(contents_of({std::nullopt, file}, settings));
}

World World::from_arrays(const MdpArrays& arrays, const Overrides& settings) {
  return World(contents_of({std::nullopt, std::make_shared<const MdpFile>(mdp_from_arrays(arrays))},
                           settings));
}

std::string World::name() const { return contents_->source.name(); }
std::string World::summary() const {
  const WorldSource& source = contents_->source;
  return source.map ? summary_of({name(), contents_->mdp(), source.names()})
                    : summary_of(*source.file);
}
std::vector<std::string> World::states() const { return contents_->source.names().states; }
std::vector<std::string> World::actions() const { return contents_->source.names().actions; }
double World::discount() const { return contents_->settings.real("discount"); }

std::vector<double> World::rewards() const {
  return contents_->source.rewards(contents_->mdp(), world_rules(contents_->settings));
}

std::vector<double> World::action_rewards() const {
  std::vector<double> table = contents_->mdp().expected_rewards();
  table.resize(named_states(*this) * contents_->mdp().actions());
  return table;
}

std::vector<bool> World::terminal() const {
  const Mdp& mdp = contents_->mdp();
  std::vector<bool> flags(named_states(*this));
  for (int state = 0; state < std::ssize(flags); ++state) flags[state] = mdp.is_terminal(state);
  return flags;
}

std::vector<bool> World::available() const {
  std::vector<bool> flags(named_states(*this) * contents_->mdp().actions());
  for (const int row : contents_->mdp().offered_rows()) flags[row] = true;
  return flags;
}

Overrides World::settings() const {
  const Settings& all = contents_->settings;
  Overrides set;
  for (const auto& [key, value] : all.all().items()) {
    if (all.was_set(key) && find_setting(all.kind(), key, "").fits_grid())
      set.push_back({key, as_value(value), all.place({key})});
  }
  return set;
}

MdpArrays World::arrays() const {
  const WorldSource& source = contents_->source;
  return source.map ? arrays_of({name(), contents_->mdp(), source.names()})
                    : arrays_of(*source.file);
}

World World::with_rewards(const std::vector<double>& rewards) const {
  return world_paying(contents_->source, contents_->mdp(), contents_->settings, rewards);
}

void World::write_mdp(const std::string& file) const {
  check_table_target("--out", file, "an MDP file of tacit's",
                     {"state,action,next_state,probability,reward,terminal,start"});
  const WorldSource& source = contents_->source;
  write_file(file, source.map
                       ? format_mdp(contents_->mdp(), source.names())
                       : format_mdp(source.file->mdp, source.file->names, source.file->parts));
}

std::vector<std::string> World::tiles() const {
  return contents_->source.map ? contents_->source.map->rows() : std::vector<std::string>();
}

Settings settings_for(const World& world, const Overrides& overrides) {
  Settings settings = overridden(world.contents().settings, overrides);
  check_weights({&world.contents().source, 1}, settings);
  return settings;
}

std::shared_ptr<const FiniteWorld> solve(const World& world, const Settings& settings,
                                         const Context& context) {
  const WorldRules rules = world_rules(settings);
  auto solved = world.contents().solved.get(
      rules, [&] { return FiniteWorld(world.contents().source, rules); });
  if (context.on_notice) {
    for (const std::string& warning : solved->warnings()) notify(context, warning);
  }
  return solved;
}

SeenPolicy policy_in(const FiniteWorld& world, const PolicyInput& input, const Settings& settings,
                     const Context& context) {
  SeenPolicy seen = load_policy(input, world.mdp, world.names, "policy",
                                {renames_of(settings), context.encoding});
  if (!seen.missing.empty()) {
    notify(context, fmt::format("Warning: {} of {} states {}, such as {}. They count as uniform.",
                                seen.missing.size(), world.packed.live_states.size(),
                                seen.visits.empty() ? "have no row" : "were never seen",
                                quote(world.names.states[seen.missing.front()])));
  }
  return seen;
}

double epsilon_of(std::optional<double> given) {
  return given ? checked_epsilon(*given, fmt::format("--epsilon {}", *given)) : HUGE_VAL;
}

double epsilon_of(std::optional<double> given, const Method& method) {
  if (method.has_epsilon() && !given) {
    throw InputError("--method " + std::string(method.name),
                     "give --epsilon; inf turns the noise off");
  }
  return epsilon_of(given);
}

std::int64_t seed_of(std::int64_t given) {
  return checked_seed(given, fmt::format("--seed {}", given));
}

}  // namespace tacit
