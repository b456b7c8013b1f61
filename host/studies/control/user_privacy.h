// What actor-critic-dp's epsilon protects, the noise that this takes, and what would void it.
#pragma once

#include "host/studies/control/learners.h"

namespace tacit {

constexpr const char* kUserUnit =
    "ε covers the weights, whether any one user's episode counts or is left out. Replacing an "
    "episode with another is two such changes. It covers no learning curve, step count or status.";

constexpr const char* kTablesNote =
    "ε does not protect the rows of a table, since many episodes may use one row. For people's own "
    "data, use `tacit release --logs`.";

constexpr const char* kSeededNote =
    "A sweep's runs are seeded simulations, and protect nothing: whoever guesses the seed can undo "
    "the noise.\n";

// "user" or "none".
std::string user_privacy_unit(const Method& method, double epsilon);

// Whether an actor-critic takes its scales from random play.
bool measures_scales(const ControlRun& run);

// Whether a private run has to take observations as they are, and what its user is then told.
bool lacks_scales(const ControlRun& run);
std::string scales_notice(const ControlWorld& world);

// The deviation of the one Gaussian mechanism that all of training is, or 0 without noise. Throws
// InputError for a setting that would void the guarantee.
double user_sigma(const Settings& settings, double epsilon);
inline double user_sigma(const ControlRun& run) { return user_sigma(*run.settings, run.epsilon); }

// The backend only plays the episodes. The host learns from them, with secret noise.
TrainedActorCritic learn_on_host(const ControlRun& run, ControlActorCritic::Task task,
                                 Backend& backend, const OnProgress& on_progress);

}  // namespace tacit
