// The methods that plan: exact value iteration, and its two private forms.
#pragma once

#include "host/reward/methods.h"
#include "kernels/lake_vi.h"

namespace tacit {

extern const Family kViFamily;

LakeVi::Task vi_task(const Training& run);

}  // namespace tacit
