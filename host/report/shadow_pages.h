// The pages of tacit check --env and --logs.
#pragma once

#include "tacit/shadows.h"

namespace tacit {

std::string env_check_page(const EnvCheckResult& result);
std::string log_check_page(const LogCheckResult& result);

}  // namespace tacit
