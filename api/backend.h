// The backend that a context asks for.
#pragma once

#include "host/settings/methods.h"
#include "kernels/launch/backend.h"

namespace tacit {

// Both throw InputError.
BackendChoice backend_named(const std::string& name, const std::string& place);
Precision precision_named(const std::string& name, const std::string& place);

// Throws InputError for a learner whose guarantee the precision would void.
void check_precision(const Context& context, const Method& method);

// Gives notice of what `auto` chose, and why. Throws InputError.
std::unique_ptr<Backend> choose_backend(const Context& context);

// For work that is all on the host. A GPU that was asked for and is missing is still an error.
void check_backend(const Context& context);

}  // namespace tacit
