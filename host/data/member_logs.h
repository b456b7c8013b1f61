// The two logs of a check of membership, as one. Only users, features and actions are read.
#pragma once

#include "host/data/log_features.h"
#include "tacit/shadows.h"

namespace tacit {

struct MemberLogs {
  NamedLog named;       // Every user has a row, and every reward is 1.
  std::size_t members;  // They are the first users.
};

// Without `features`, they are obs_0, obs_1 and so on. Throws InputError.
MemberLogs read_member_logs(const LogCheckRequest& request,
                            const std::vector<std::string>& features, const Renames& renames,
                            const Context& context);

}  // namespace tacit
