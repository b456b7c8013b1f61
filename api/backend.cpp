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
  throw InputError(place, unknown("precision", name, {"fp32", "tf32"}));
}

std::unique_ptr<Backend> choose_backend(const Context& context) {
  const bool tf32 = context.precision == Precision::kTf32;
  if (context.backend == BackendChoice::kCpu) {
    if (tf32) throw InputError("--precision tf32", "it needs --backend cuda");
    return make_cpu_backend();
  }
  try {
    auto backend = make_cuda_backend({}, context.precision, [context](const std::string& notice) {
      notify(context, "note: " + notice + ".");
    });
    notify(context, fmt::format("backend: cuda ({})", backend->device()));
    return backend;
  } catch (const NoGpu& cause) {
    if (tf32) throw InputError("--precision tf32", cause.what());
    if (context.backend == BackendChoice::kCuda) throw InputError("--backend cuda", cause.what());
    auto backend = make_cpu_backend();
    notify(context, fmt::format("backend: cpu ({}), since {}", backend->device(), cause.what()));
    return backend;
  }
}

void check_backend(const Context& context) {
  if (context.backend == BackendChoice::kCuda || context.precision == Precision::kTf32)
    choose_backend(context);
}

}  // namespace tacit
