#include "kernels/launch/cuda_device.h"

#include <algorithm>

#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_entries.h"

namespace tacit {
namespace {

constexpr std::size_t kPinnedBytes = std::size_t{1} << 30U;
constexpr std::size_t kKeptBytes = std::size_t{1} << 26U;  // Of each pool, between calls.

// CUDA writes version 12.4 as 12040. A driver runs any toolkit of its own major version.
void check_driver() {
  constexpr int kToolkit = CUDART_VERSION / 1000;
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "ask for the driver's version");
  if (driver == 0) throw NoGpu("no NVIDIA driver is installed");
  if (driver / 1000 >= kToolkit) return;
  const std::string release = kToolkit == 12   ? "driver 525 or later"
                              : kToolkit == 13 ? "driver 580 or later"
                                               : "a newer driver";
  throw UnusableGpu("the NVIDIA driver runs CUDA up to " + std::to_string(driver / 1000) + "." +
                    std::to_string(driver % 1000 / 10) + ", and this build is of CUDA " +
                    std::to_string(kToolkit) + ", which needs " + release +
                    "; update the driver, or run `make clean` and build with an older nvcc");
}

cudaDeviceProp first_card() {
  check_driver();
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status == cudaSuccess) return properties;
  // A toolkit's stub of the driver stands on machines without a card.
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary)
    throw NoGpu("no GPU was found: " + take_error(status));
  throw UnusableGpu("the NVIDIA driver does not start: " + take_error(status));
}

}  // namespace

CudaDevice::CudaDevice() : properties(first_card()) { pools.pinned.set_limit(kPinnedBytes); }

// The first call that needs the card makes its context, so any call may find the card full or
// taken.
void CudaDevice::require(cudaError_t status, const std::string& other_cause) const {
  if (status == cudaSuccess) return;
  const std::string error = take_error(status);
  const std::string remedy =
      "; `nvidia-smi` lists the programs that hold it, and CUDA_VISIBLE_DEVICES chooses another "
      "card";
  if (status == cudaErrorMemoryAllocation)
    throw UnusableGpu("the memory of " + in_words() + " is full" + remedy);
  if (status == cudaErrorDevicesUnavailable)
    throw UnusableGpu(in_words() + " is in exclusive use, or closed to programs" + remedy);
  throw UnusableGpu(other_cause + " (" + error + ")");
}

void CudaDevice::begin_call(Precision precision, const OnNotice& on_notice) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  require(cudaMemGetInfo(&free_bytes, &total_bytes), in_words() + " does not answer");
  // An eighth is left for other programs on the card.
  const std::size_t eighth = (free_bytes + pools.waves.bytes() + pools.sorting.bytes()) / 8;
  pools.waves.set_limit(6 * eighth);
  pools.sorting.set_limit(eighth);

  // Machine code runs on later cards of its own generation. Newer ones compile the PTX.
  const int own = architecture();
  const std::vector<int> built = built_architectures();
  const auto is_native = [&](int code) { return code / 10 == own / 10 && code <= own; };
  if (std::none_of(built.begin(), built.end(), is_native) && built.back() < own) {
    on_notice("this build has no machine code for " + in_words() +
              ", so the driver compiles each kernel on first use, which can take minutes; " +
              how_to_build_for(own));
  }
  cudaFuncAttributes loaded{};
  require(cudaFuncGetAttributes(&loaded, address_of(move_entry())),
          "this build's kernels do not load on " + in_words() + "; " + how_to_build_for(own));
  // A newer card that runs code built for an older one has no tensor path either.
  if (precision != Precision::kFp32 && loaded.ptxVersion < 80) {
    throw UnusableGpu("tensor cores need a card and a build for sm_80 or later; on " + in_words() +
                      " this build runs sm_" + std::to_string(loaded.ptxVersion));
  }
}

void CudaDevice::end_call() {
  for (BufferPool* pool : {&pools.waves, &pools.sorting, &pools.pinned}) pool->trim(kKeptBytes);
}

}  // namespace tacit
