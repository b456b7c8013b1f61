// What a release and the offline study share: a learner's settings, and its policy as a file has
// it.
#pragma once

#include "host/data/log_features.h"
#include "host/studies/control/policy.h"
#include "host/sweep/settings/settings.h"
#include "privacy/log_learning.h"

namespace tacit {

// From those of the offline study.
LogSettings log_settings_of(const Settings& settings);

PlainNet plain_net_of(const LogPolicy& policy, const LogScales& scales);

// `features`, and the names of discrete `actions`, as a weights file's metadata has them.
Json describe_inputs(const NamedLog& named, const LogScales& scales);

}  // namespace tacit
