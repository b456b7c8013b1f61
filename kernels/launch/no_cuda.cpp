// Takes the CUDA launcher's place in a build for the CPU alone. It asks the driver for a card, so
// that the card's owner learns which build would use it.
#include <array>

#include <dlfcn.h>

#include "kernels/launch/backend.h"

namespace tacit {
namespace {

// Whether the driver has the function, and the call succeeds.
template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  void* const function = driver == nullptr ? nullptr : dlsym(driver, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

[[noreturn]] void throw_no_gpu() {
  // Values of the driver's CUdevice_attribute.
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  int card = 0;
  int major = 0;
  int minor = 0;
  std::array<char, 256> name{};
  if (call_driver("cuInit", 0U) && call_driver("cuDeviceGet", &card, 0) &&
      call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), card) &&
      call_driver("cuDeviceGetAttribute", &major, kMajor, card) &&
      call_driver("cuDeviceGetAttribute", &minor, kMinor, card)) {
    const int architecture = 10 * major + minor;
    throw UnusableGpu("this build has no CUDA backend for " +
                      card_in_words(name.data(), architecture) + "; " +
                      how_to_build_for(architecture));
  }
  throw NoGpu("no GPU was found, and this build is for the CPU alone");
}

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& /*limits*/, Precision /*precision*/,
                                           const OnNotice& /*on_notice*/) {
  throw_no_gpu();
}

std::unique_ptr<Backend> kept_cuda_backend(Precision /*precision*/, const OnNotice& /*on_notice*/) {
  throw_no_gpu();
}

}  // namespace tacit
