// Value iteration as a method: the policy that leaks what the exact optimum leaks.
#pragma once

#include "host/reward/methods.h"

namespace tacit {

extern const Family kViFamily;

}  // namespace tacit
