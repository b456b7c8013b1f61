// Turns the flags that several commands share into parts of a request. All throw InputError.
#pragma once

#include "cli/commands.h"
#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

Context context_of(const ComputeFlags& flags);

// With the settings of both.
Overrides overrides_of(const WorldFlags& flags, const PrivacyFlags& privacy);
World world_of(const WorldFlags& flags, const PrivacyFlags& privacy = {});

PolicyInput policy_of(const PolicyFlags& flags, const std::string& command);

// For a flag that stands for a setting.
void add_override(Overrides& overrides, const std::string& key, const std::string& flag,
                  const Given& text);

std::optional<double> parse_epsilon(const Given& text);
std::int64_t parse_seed(const std::string& text);

}  // namespace tacit
