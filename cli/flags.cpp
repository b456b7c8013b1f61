#include "cli/flags.h"

#include <cctype>

#include <fmt/format.h>

#include "cli/console.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "verbs/backend.h"
#include "verbs/values.h"

namespace tacit {
namespace {

void add_tile_rewards(Overrides& overrides, const std::string& text) {
  const std::string place = "--rewards " + text;
  for (const std::string_view item : split(text, ',')) {
    const auto parts = split(item, '=');
    const std::string_view letter = trim(parts[0]);
    const auto tile = static_cast<char>(
        letter.size() == 1 ? std::toupper(static_cast<unsigned char>(letter[0])) : '?');
    if (parts.size() != 2 || std::string_view("SFOHAG").find(tile) == std::string_view::npos) {
      throw InputError(
          place, fmt::format("'{}' is not TILE=NUMBER; the tiles are S, F, O, H, A and G", item));
    }
    overrides.push_back(
        {std::string("lake.rewards.") + tile, as_value(parse_value(std::string(parts[1]))), place});
  }
}

}  // namespace

Context context_of(const ComputeFlags& flags) {
  Context context = console_context();
  context.backend = backend_named(flags.backend, "--backend");
  context.precision = precision_named(flags.precision, "--precision");
  context.threads = flags.threads;
  context.encoding = flags.encoding;
  return context;
}

std::vector<NamedItem> named_items(const std::string& flag, const std::vector<std::string>& uses,
                                   const std::string& form) {
  std::vector<NamedItem> items;
  for (const std::string& use : uses) {
    const std::string text = valid_text(use);
    const std::string place = fmt::format("{} {}", flag, text);
    for (const std::string_view item : split(text, ',')) {
      const std::size_t equals = item.find('=');
      const std::string name(trim(item.substr(0, equals)));
      if (equals == std::string_view::npos || name.empty() || equals + 1 == item.size())
        throw InputError(place, fmt::format("{} is not {}", quote(item), form));
      for (const NamedItem& earlier : items) {
        if (earlier.name == name) throw InputError(place, quote(name) + " is given twice");
      }
      items.push_back({name, std::string(trim(item.substr(equals + 1))), place});
    }
  }
  return items;
}

double number_in(std::string_view text, const std::string& place) {
  const Json value = parse_value(std::string(text));
  if (!value.is_number()) throw InputError(place, quote(text) + " is not a number");
  return to_double(value);
}

Renames parse_renames(const std::vector<std::string>& uses) {
  Renames renames;
  for (const NamedItem& item : named_items("--rename", uses, "OURS=THEIRS"))
    renames[item.name] = item.text;
  return renames;
}

Overrides overrides_of(const WorldFlags& flags, const PrivacyFlags& privacy) {
  Overrides settings = parse_overrides(flags.overrides);
  for (const auto& [name, text, place] : named_items("--weights", flags.weights, "NAME=NUMBER"))
    settings.push_back({"weights." + name, number_in(text, place), place});
  for (const auto& [name, text, place] : named_items("--rename", flags.renames, "OURS=THEIRS"))
    settings.push_back({"rename." + name, text, place});
  add_override(settings, "lake.wind", "--wind", flags.wind);
  add_override(settings, "discount", "--discount", flags.discount);
  add_override(settings, "delta", "--delta", privacy.delta);
  add_override(settings, "sensitivity", "--sensitivity", privacy.sensitivity);
  if (flags.rewards) add_tile_rewards(settings, *flags.rewards);
  return settings;
}

World world_of(const WorldFlags& flags, const ComputeFlags& compute, const PrivacyFlags& privacy) {
  const Overrides settings = overrides_of(flags, privacy);
  if (flags.mdp) {
    World world = World::from_mdp(*flags.mdp, settings, compute.encoding);
    print_error("Read " + world.summary());
    return world;
  }
  if (flags.map) return World::from_map(*flags.map, settings, compute.encoding);
  throw InputError("--map or --mdp", "one of them must name the world");
}

PolicyInput policy_of(const PolicyFlags& flags, const std::string& command) {
  std::vector<PolicyInput> given;
  if (flags.policy) given.emplace_back(PolicyFile{*flags.policy});
  if (flags.logits) given.emplace_back(LogitsFile{*flags.logits});
  if (flags.q_values) given.emplace_back(QValuesFile{*flags.q_values});
  if (flags.trajectories) given.emplace_back(TrajectoriesFile{*flags.trajectories});
  if (given.size() != 1)
    throw InputError(command, "give either --policy, --logits, --q-values or --trajectories");
  return given.front();
}

void add_override(Overrides& overrides, const std::string& key, const std::string& flag,
                  const Given& text) {
  if (text) overrides.push_back({key, as_value(parse_value(*text)), flag + " " + *text});
}

std::optional<double> parse_epsilon(const Given& text) {
  if (!text) return std::nullopt;
  return checked_epsilon(parse_value(*text), "--epsilon " + *text);
}

std::int64_t parse_seed(const std::string& text) {
  return checked_seed(parse_value(text), "--seed " + text);
}

}  // namespace tacit
