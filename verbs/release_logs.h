// The parts of release_from_logs, by the kind of log.
#pragma once

#include "host/data/log_file.h"
#include "host/sweep/settings/settings.h"
#include "privacy/log_worth.h"

namespace tacit {

struct LogRelease {
  const LogReleaseRequest& request;
  const Settings& settings;
  const Context& context;
  LogReleaseResult result;

  // Puts what the policy is worth into the result, its summary and the certificate.
  void state_worth(const Worth& worth, double users, bool holds_out, const std::string& assumption);
};

// Each fills in the result, and writes the release. Both throw UnusableLog and std::domain_error.
void release_table(LogVisits visits, LogRelease& release);
void release_net(const NamedLog& named, LogRelease& release);

}  // namespace tacit
