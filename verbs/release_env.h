// The part of `tacit release` that hides a simulator's parameters.
#pragma once

#include "verbs/verb.h"

namespace tacit {

// A release, or its preview.
Answer run_env_release(Arguments& given, const Context& context);

}  // namespace tacit
