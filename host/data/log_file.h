// Users' logs, with a row per step, reduced to their first visits as they are read.
#pragma once

#include "privacy/log_visits.h"
#include "tacit/release.h"

namespace tacit {

struct ReadLog {
  LogVisits visits;
  std::optional<std::string> user_column = "user";  // As it was typed. Nothing if a row is a user.
};

// Throws InputError, which quotes no more than a few letters of a row.
ReadLog read_log(const LogReleaseRequest& request, const Renames& renames, const Context& context);

}  // namespace tacit
