// What several commands need.
#pragma once

#include <filesystem>
#include <memory>

#include "host/cli/commands.h"
#include "host/reward/methods.h"
#include "host/reward/world.h"
#include "kernels/launch/backend.h"

namespace tacit {

// Says on standard error which backend `auto` chose, and why.
std::unique_ptr<Backend> choose_backend(const ComputeFlags& flags);
// For work that is all on the host. A GPU that was asked for and is missing is still an error.
void check_host_backend(const ComputeFlags& flags);
int thread_count(const ComputeFlags& flags);

void set_from_flag(Settings& settings, const std::string& name, const std::string& flag,
                   const Given& text);
Settings world_settings(const WorldFlags& flags, const PrivacyFlags& privacy = {});
// With more shuffles than a sweep takes, so that a p-value can reach 0.01.
Settings attack_settings(const WorldFlags& flags);
std::shared_ptr<const World> load_world(const WorldFlags& flags, const Settings& settings);

double parse_epsilon(const std::string& text);
// A method with noise must be given one.
double epsilon_for(const Method& method, const PrivacyFlags& flags);
std::int64_t parse_seed(const std::string& text);

// It may also not exist yet.
void require_empty_folder(const std::string& flag, const std::filesystem::path& folder);

// A state or action in JSON: a number if its name is one.
Json json_name(const std::string& name);
// For an MDP file, `states` says what the answer's arrays are in the order of.
void add_state_names(Json& answer, const World& world);

// Breaks long lines between words.
std::string wrapped(const std::string& text);

// To standard output. Throws if it cannot be written.
void print(const std::string& text);
void print_json(const Json& answer);

}  // namespace tacit
