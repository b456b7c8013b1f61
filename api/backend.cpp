#include "api/backend.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/progress.h"

namespace tacit {

BackendChoice backend_named(const std::string& name, const std::string& place) {
  if (name == "auto") return BackendChoice::kAuto;
  if (name == "cpu") return BackendChoice::kCpu;
  if (name == "cuda") return BackendChoice::kCuda;
  throw InputError(place, unknown("backend", name, {"auto", "cpu", "cuda"}));
}

Precision precision_named(const std::string& name, const std::string& place) {
  if (name == "fp32") return Precision::kFp32;
  if (name == "tf32") return Precision::kTf32;
  if (name == "bf16") return Precision::kBf16;
  throw InputError(place, unknown("precision", name, {"fp32", "tf32", "bf16"}));
}

void check_precision(const Context& context, const Method& method) {
  if (context.precision != Precision::kBf16 || !method.has_epsilon()) return;
  throw InputError("--precision bf16",
                   fmt::format("{} is a private learner, and rounding could let one example move "
                               "it by more than its noise covers; use fp32",
                               method.name));
}

std::unique_ptr<Backend> choose_backend(const Context& context) {
  const bool rounds = context.precision != Precision::kFp32;
  const char* flag =
      context.precision == Precision::kTf32 ? "--precision tf32" : "--precision bf16";
  if (context.backend == BackendChoice::kCpu) {
    if (rounds) throw InputError(flag, "it needs --backend cuda");
    return make_cpu_backend();
  }
  try {
    auto backend = make_cuda_backend({}, context.precision, [context](const std::string& notice) {
      notify(context, "note: " + notice + ".");
    });
    notify(context, fmt::format("backend: cuda ({})", backend->device()));
    return backend;
  } catch (const NoGpu& cause) {
    if (rounds) throw InputError(flag, cause.what());
    if (context.backend == BackendChoice::kCuda) throw InputError("--backend cuda", cause.what());
    auto backend = make_cpu_backend();
    notify(context, fmt::format("backend: cpu ({}), since {}", backend->device(), cause.what()));
    return backend;
  }
}

void check_backend(const Context& context) {
  if (context.backend == BackendChoice::kCuda || context.precision != Precision::kFp32)
    choose_backend(context);
}

}  // namespace tacit
