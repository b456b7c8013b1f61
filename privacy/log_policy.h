// Improves on the logged behaviour where a log's noisy counts show how, and nowhere else.
#pragma once

#include <functional>

#include "privacy/noisy_log.h"

namespace tacit {

struct PolicyRow {
  std::string state, action;
};

// Calls body(i) for each i below the count, on any threads.
using ForEach =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& body)>;

// A state without a row keeps the logged behaviour.
std::vector<PolicyRow> improve_on_log(const NoisyLog& log, double discount,
                                      const ForEach& for_each);

}  // namespace tacit
