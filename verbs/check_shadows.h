// The parts of the verb check that train shadows.
#pragma once

#include "tacit/shadows.h"
#include "verbs/verb.h"

namespace tacit {

constexpr int kMostShadows = 4096;

Answer answer_of(const EnvCheckRequest& request, const EnvCheckResult& result);
Answer answer_of(const LogCheckRequest& request, const LogCheckResult& result);

void read_into(NetPolicy& member, Argument& given);

}  // namespace tacit
