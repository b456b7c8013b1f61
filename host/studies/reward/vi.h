// The methods that plan: exact value iteration, and its two private forms.
#pragma once

#include "host/studies/reward/family.h"
#include "kernels/tabular/vi.h"

namespace tacit {

extern const Family kViFamily;

TabularVi::Task vi_task(const Training& run);

}  // namespace tacit
