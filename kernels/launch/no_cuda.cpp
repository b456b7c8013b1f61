// Takes the CUDA launcher's place in a build without nvcc.
#include "kernels/launch/backend.h"

namespace tacit {

std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& /*limits*/, Precision /*precision*/,
                                           const OnNotice& /*on_notice*/) {
  throw NoGpu("this build has no CUDA backend; with nvcc on PATH, `make GPUS=all` builds one");
}

}  // namespace tacit
