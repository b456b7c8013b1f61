#include "verbs/backend.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"

namespace tacit {
namespace {

// The flag that insists on a GPU; empty if none does.
std::string flag_for_gpu(const Context& context) {
  if (context.precision == Precision::kTf32) return "--precision tf32";
  return context.backend == BackendChoice::kCuda ? "--backend cuda" : "";
}

std::unique_ptr<Backend> cpu_for(const Context& context) {
  const bool is_bf16 = context.precision == Precision::kBf16;
  if (is_bf16 && !has_bf16_instructions()) {
    notify(context,
           "note: this processor has no BF16 instructions, so bf16 is emulated, and is slower than "
           "fp32.");
  }
  return make_cpu_backend(best_instruction_set(), {}, is_bf16 ? Precision::kBf16 : Precision::kFp32,
                          thread_count(context));
}

std::unique_ptr<Backend> cpu_since(const std::string& reason, const Context& context) {
  auto backend = cpu_for(context);
  notify(context, fmt::format("backend: cpu ({}), since {}", backend->device(), reason));
  return backend;
}

bool has_usable_gpu(Precision precision) {
  try {
    return kept_cuda_backend(precision) != nullptr;
  } catch (const NoGpu&) {
    return false;
  }
}

// Throws NoGpu.
std::unique_ptr<Backend> wanted_backend(const Context& context, const Work& work) {
  const std::string flag = flag_for_gpu(context);
  if (context.backend == BackendChoice::kCpu) {
    if (!flag.empty()) throw InputError(flag, "it needs --backend cuda");
    return cpu_for(context);
  }
  if (flag.empty() && work.folder_backend == "cpu") {
    if (work.is_large() && has_usable_gpu(context.precision)) {
      notify(context,
             "note: this folder was begun on the CPU, so the sweep stays there. A new --out would "
             "take the GPU.");
    }
    return cpu_since("the folder was begun on the CPU", context);
  }
  if (flag.empty() && work.folder_backend.empty() && !work.is_large())
    return cpu_since("a GPU would not speed up so little work", context);
  auto backend = kept_cuda_backend(context.precision, [context](const std::string& notice) {
    notify(context, "note: " + notice + ".");
  });
  notify(context, fmt::format("backend: cuda ({})", backend->device()));
  return backend;
}

}  // namespace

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

void check_private_precision(const Context& context, std::string_view learner) {
  if (context.precision != Precision::kBf16) return;
  throw InputError("--precision bf16",
                   fmt::format("{} is a private learner, and rounding could let one example move "
                               "it by more than its noise covers; use fp32",
                               learner));
}

void check_precision(const Context& context, const Method& method) {
  if (method.has_epsilon()) check_private_precision(context, method.name);
}

std::unique_ptr<Backend> choose_backend(const Context& context, const Work& work) {
  try {
    return wanted_backend(context, work);
  } catch (const NoGpu& cause) {
    if (const std::string flag = flag_for_gpu(context); !flag.empty())
      throw InputError(flag, cause.what());
    if (dynamic_cast<const UnusableGpu*>(&cause) == nullptr)
      return cpu_since(cause.what(), context);
    notify(context, fmt::format("Warning: this runs on the CPU, since {}.", cause.what()));
    return cpu_since("the GPU cannot be used", context);
  }
}

std::unique_ptr<Backend> choose_backend_to_size(const Context& context, const Work& work) {
  if (flag_for_gpu(context).empty()) return choose_backend(context, work);
  try {
    return wanted_backend(context, work);
  } catch (const NoGpu& cause) {
    notify(context,
           fmt::format("note: {} would be refused on this machine, since {}. The sizes are "
                       "those for the CPU.",
                       flag_for_gpu(context), cause.what()));
    return make_cpu_backend();
  }
}

void check_backend(const Context& context) {
  if (!flag_for_gpu(context).empty()) choose_backend(context);
}

}  // namespace tacit
