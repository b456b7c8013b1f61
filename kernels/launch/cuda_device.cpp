#include "kernels/launch/cuda_device.h"

#include <algorithm>

#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_entries.h"

namespace tacit {
namespace {

void require(cudaError_t status, const std::string& problem) {
  if (status != cudaSuccess) throw NoGpu(problem + ": " + cudaGetErrorString(status));
}

// CUDA writes version 12.4 as 12040. A driver runs any toolkit of its own major version.
void check_driver() {
  constexpr int kToolkit = CUDART_VERSION / 1000;
  int driver = 0;
  require(cudaDriverGetVersion(&driver), "the NVIDIA driver does not answer");
  if (driver == 0) throw NoGpu("no NVIDIA driver is installed");
  if (driver / 1000 >= kToolkit) return;
  const std::string release = kToolkit == 12   ? "driver 525 or later"
                              : kToolkit == 13 ? "driver 580 or later"
                                               : "a newer driver";
  throw NoGpu("the NVIDIA driver runs CUDA up to " + std::to_string(driver / 1000) + "." +
              std::to_string(driver % 1000 / 10) + ", and this build is of CUDA " +
              std::to_string(kToolkit) + ", which needs " + release);
}

}  // namespace

cudaDeviceProp usable_device(Precision precision, const OnNotice& on_notice) {
  check_driver();
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0), "no CUDA device can be used");
  const int own = architecture_of(device);
  const std::string card = std::string("the ") + device.name + " (sm_" + std::to_string(own) + ")";
  const std::string remedy = "`make GPUS=" + std::to_string(own) + "` builds for it";

  // Machine code runs on later cards of its own generation. Newer ones compile the PTX.
  const std::vector<int> built = built_architectures();
  const auto is_native = [&](int code) { return code / 10 == own / 10 && code <= own; };
  if (std::none_of(built.begin(), built.end(), is_native) && built.back() < own) {
    on_notice("this build has no machine code for " + card +
              ", so the driver compiles each kernel on first use, which can take minutes; " +
              remedy);
  }
  cudaFuncAttributes loaded{};
  require(cudaFuncGetAttributes(&loaded, address_of(move_entry())),
          "this build's kernels do not load on " + card + "; " + remedy);
  // A newer card that runs code built for an older one has no tensor path either.
  if (precision != Precision::kFp32 && loaded.ptxVersion < 80) {
    throw NoGpu("tensor cores need a card and a build for sm_80 or later; on " + card +
                " this build runs sm_" + std::to_string(loaded.ptxVersion));
  }
  return device;
}

}  // namespace tacit
