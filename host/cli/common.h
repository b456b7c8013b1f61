// What several commands need.
#pragma once

#include <memory>

#include "host/cli/commands.h"
#include "host/reward/world.h"
#include "kernels/launch/backend.h"

namespace tacit {

// Says on standard error which backend `auto` chose, and why.
std::unique_ptr<Backend> choose_backend(const ComputeFlags& flags);
int thread_count(const ComputeFlags& flags);

void set_from_flag(Settings& settings, const std::string& name, const std::string& flag,
                   const std::optional<std::string>& text);
Settings world_settings(const WorldFlags& flags);
std::shared_ptr<const World> load_world(const WorldFlags& flags, const Settings& settings);

// To standard output. Throws if it cannot be written.
void print(const std::string& text);
void print_json(const Json& answer);

}  // namespace tacit
