// Users' logs, with a row per step. The header alone decides which kind of log a table is.
#pragma once

#include "host/data/log_features.h"
#include "privacy/log_visits.h"
#include "tacit/release.h"

namespace tacit {

struct ReadLog {
  LogVisits visits;                                 // Of a finite log.
  std::optional<std::string> user_column = "user";  // As it was typed. Nothing if a row is a user.
  std::optional<NamedLog> features = {};            // In place of the visits.
  bool has_terminal = true, marks_episodes = true;  // By the columns terminal and truncated.
};

// Calls on_header(has_features) before the first row. Throws InputError, which quotes no more than
// a few letters of a row.
ReadLog read_log(const LogReleaseRequest& request, const Renames& renames, const Context& context,
                 const std::function<void(bool)>& on_header = {});

}  // namespace tacit
