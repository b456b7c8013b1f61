// Which runs of a reward study a setting changes, and the settings that hold in one world.
#pragma once

#include <span>

#include "host/sweep/settings/methods.h"
#include "host/sweep/settings/study.h"
#include "host/worlds/world_source.h"

namespace tacit {

// The key of the discount that this world has in place of the study's.
inline std::string own_discount_key(const std::string& world) { return "discounts." + world; }

// With that world's own discount as `discount`.
Settings settings_in_world(Settings settings, const std::string& world);

// Throws InputError for the discount of a world that the study lacks.
void check_own_discounts(const Settings& settings, std::span<const WorldSource> worlds);

// Whether the returns of worlds of one size may be averaged: all are lakes, with one discount.
bool have_like_returns(std::span<const WorldSource> worlds, const Settings& settings);

// Whether a setting can change the runs in this world, and those of this method.
bool changes_world(const std::string& key, const WorldSource& world, const Settings& settings);
bool changes_method(const std::string& key, const Method& method);
// A user's trainer may hand its world to a learner of tacit's. So it is repeated along a learner's
// setting where no method of the study is, since the axis can then be meant for nobody else.
bool changes_trainer(const std::string& key, const Study& study);

}  // namespace tacit
