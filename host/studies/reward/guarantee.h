// What a method's epsilon protects, and the noise that it takes, from the settings in use.
#pragma once

#include "host/studies/reward/family.h"

namespace tacit {

constexpr const char* kSeededWarning =
    "A sweep's runs are seeded simulations, and protect nothing: whoever guesses the seed can undo "
    "the noise. `tacit release` makes a policy to publish.\n";

// "reward", "transition" or "none": at the default settings, and then in one run.
std::string privacy_unit(const Method& method);
std::string privacy_unit(const Method& method, const Settings& settings, double epsilon);

// What a unit protects, in a sentence.
std::string explain_unit(std::string_view unit);
// The same for one run, with the reason where a finite epsilon protects nothing.
std::string explain_guarantee(const Method& method, const Settings& settings, double epsilon);

// Checks the settings for this method, and gives the noise per unit of sensitivity. `place` is
// where epsilon was set. Throws InputError.
double noise_multiplier(const Method& method, const Settings& settings, double epsilon,
                        const std::string& place);

// The accountant that set that noise in place of the one that was asked for, or nothing.
std::string accountant_fallback(const Method& method, const Settings& settings, double epsilon);
constexpr const char* kFallbackNote =
    "set by the Rényi bound (rdp), since pld could show no smaller ε.";

// What turns the multiplier into the run's sigma.
double noise_scale(const Method& method, const Settings& settings, const FiniteWorld& world);

}  // namespace tacit
