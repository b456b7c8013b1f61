// The recovered weights of a reward's named parts, in a command's answer. A reward without any adds
// nothing.
#pragma once

#include "host/base/json.h"
#include "tacit/attack.h"

namespace tacit {

void add_weights(Json& answer, const RecoveredWeights& weights);
std::string format_weights(const RecoveredWeights& weights);

}  // namespace tacit
