// The backend that a context asks for.
#pragma once

#include <cmath>
#include <cstdint>

#include "host/sweep/settings/methods.h"
#include "kernels/launch/backend.h"

namespace tacit {

// Both throw InputError.
BackendChoice backend_named(const std::string& name, const std::string& place);
Precision precision_named(const std::string& name, const std::string& place);

// Both throw InputError for a learner whose guarantee the precision would void.
void check_private_precision(const Context& context, std::string_view learner);
void check_precision(const Context& context, const Method& method);

// What `auto` chooses by. The cores, the shard and earlier calls are no part of it, because the
// backends round differently and one command should always give one result.
struct Work {
  std::size_t runs = 1;
  double flops = 0;                 // Of the kernels, over all runs.
  std::string folder_backend = {};  // Of the result folder that the work resumes, if any.

  // An ordinary run keeps to one multiprocessor, which is about as fast as a core, and a card takes
  // a moment to open. These operations take one core a few seconds.
  bool is_large() const { return runs >= 8 && flops >= 1e11; }
};

// Work of any size that is meant for a GPU where there is one.
inline Work large_work() { return {SIZE_MAX, HUGE_VAL}; }

// Gives notice of what `auto` chose, and why. The default is one run. Throws InputError.
std::unique_ptr<Backend> choose_backend(const Context& context, const Work& work = {});

// For sizing work that another machine may do. The CPU stands in for a GPU that is missing here.
std::unique_ptr<Backend> choose_backend_to_size(const Context& context, const Work& work);

// For work that is all on the host. A GPU that was asked for and is missing is still an error.
void check_backend(const Context& context);

}  // namespace tacit
