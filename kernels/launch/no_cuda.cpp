// Takes the CUDA launcher's place in a build without nvcc.
#include "kernels/launch/backend.h"

namespace tacit {

std::unique_ptr<Backend> make_cuda_backend(const LaunchLimits& /*limits*/,
                                           Precision /*precision*/) {
  throw NoGpu("this build has no CUDA backend; rebuild with nvcc on PATH");
}

}  // namespace tacit
