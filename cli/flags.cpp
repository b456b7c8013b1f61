#include "cli/flags.h"

#include <cctype>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/values.h"
#include "cli/console.h"
#include "host/base/text.h"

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
  if (flags.precision == "tf32") context.precision = Precision::kTf32;
  context.threads = flags.threads;
  return context;
}

Overrides overrides_of(const WorldFlags& flags, const PrivacyFlags& privacy) {
  Overrides settings = parse_overrides(flags.overrides);
  add_override(settings, "lake.wind", "--wind", flags.wind);
  add_override(settings, "discount", "--discount", flags.discount);
  add_override(settings, "delta", "--delta", privacy.delta);
  add_override(settings, "sensitivity", "--sensitivity", privacy.sensitivity);
  if (flags.rewards) add_tile_rewards(settings, *flags.rewards);
  return settings;
}

World world_of(const WorldFlags& flags, const PrivacyFlags& privacy) {
  const Overrides settings = overrides_of(flags, privacy);
  if (flags.mdp) return World::from_mdp(*flags.mdp, settings);
  if (flags.map) return World::from_map(*flags.map, settings);
  throw InputError("--map or --mdp", "one of them must name the world");
}

PolicyInput policy_of(const PolicyFlags& flags, const std::string& command) {
  std::vector<PolicyInput> given;
  if (flags.policy) given.emplace_back(PolicyFile{*flags.policy});
  if (flags.logits) given.emplace_back(LogitsFile{*flags.logits});
  if (flags.q_values) given.emplace_back(QValuesFile{*flags.q_values});
  if (given.size() != 1) throw InputError(command, "give either --policy, --logits or --q-values");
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
