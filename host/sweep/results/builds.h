// Which builds made a result folder's runs. A manifest names the last in "build", and what decides
// its numbers in "numerics". Where there were several, it lists them in "builds", and a record
// names its own unless that is the first. The "world_compiler" of users' worlds is part of a build.
#pragma once

#include "host/base/json.h"

namespace tacit {

// In words, why the two may give other numbers. Empty if they cannot.
std::string build_difference(const Json& stored, const Json& asked);

// Makes `later` list the builds of both, if they are more than one.
void carry_builds(const Json& earlier, Json& later);

std::string last_build_name(const Json& manifest);
std::string build_of_record(const Json& record, const Json& manifest);

}  // namespace tacit
