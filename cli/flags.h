// Turns the flags that several commands share into parts of a request. All throw InputError.
#pragma once

#include "cli/commands.h"
#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

Context context_of(const ComputeFlags& flags);

struct NamedItem {
  std::string name, text, place;
};

// From each use of a flag such as --weights peak=0.4,wear=0.02. `form` is for the message.
std::vector<NamedItem> named_items(const std::string& flag, const std::vector<std::string>& uses,
                                   const std::string& form);
double number_in(std::string_view text, const std::string& place);
Renames parse_renames(const std::vector<std::string>& uses);

// With the settings of both.
Overrides overrides_of(const WorldFlags& flags, const PrivacyFlags& privacy);
World world_of(const WorldFlags& flags, const ComputeFlags& compute,
               const PrivacyFlags& privacy = {});

PolicyInput policy_of(const PolicyFlags& flags, const std::string& command);

// For a flag that stands for a setting.
void add_override(Overrides& overrides, const std::string& key, const std::string& flag,
                  const Given& text);

std::optional<double> parse_epsilon(const Given& text);
std::int64_t parse_seed(const std::string& text);

}  // namespace tacit
