// The outermost frame of each program.
#pragma once

#include <functional>

namespace tacit {

// Turns exceptions into a message on standard error, and the exit status 1, 2 or 130.
int run_guarded(const char* program, const std::function<int()>& body) noexcept;

}  // namespace tacit
