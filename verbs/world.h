// What the verbs on a World make of their requests alike.
#pragma once

#include "host/sweep/settings/methods.h"
#include "host/worlds/world_contents.h"

namespace tacit {

// The world's own, and then the request's. All of these throw InputError.
Settings settings_for(const World& world, const Overrides& overrides);

// Solved once for each set of rules. Its warnings are notices.
std::shared_ptr<const FiniteWorld> solve(const World& world, const Settings& settings,
                                         const Context& context);

// A notice names the states that it leaves out.
SeenPolicy policy_in(const FiniteWorld& world, const PolicyInput& input, const Settings& settings,
                     const Context& context);

double epsilon_of(std::optional<double> given);

// A method with noise must be given one.
double epsilon_of(std::optional<double> given, const Method& method);

std::int64_t seed_of(std::int64_t given);

}  // namespace tacit
