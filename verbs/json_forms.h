// Parts of results as tacit's files hold them, for a front that prints the same.
#pragma once

#include "host/base/json.h"
#include "tacit/attack.h"
#include "tacit/learner.h"

namespace tacit {

Json as_json(const Certificate& certificate);
Json as_json(const LearnerCertificate& certificate);
// Each measure, and then each measure's `chance_` twin.
Json leak_as_json(const AttackResult& result);

}  // namespace tacit
