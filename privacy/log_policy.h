// Improves on the logged behaviour where a log's noisy counts show how, and nowhere else.
#pragma once

#include "privacy/noisy_log.h"

namespace tacit {

struct PolicyRow {
  std::string state, action;
};

// A state without a row keeps the logged behaviour.
std::vector<PolicyRow> improve_on_log(const NoisyLog& log, double discount);

}  // namespace tacit
