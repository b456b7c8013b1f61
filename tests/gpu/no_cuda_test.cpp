// A build for the CPU alone, beside the driver of fake_driver.cpp.
#include <cstdlib>

#include <doctest/doctest.h>

#include "kernels/launch/backend.h"

using namespace tacit;

TEST_CASE("a build without CUDA names the card that it finds, and the commands that mend it") {
  unsetenv("CUDA_VISIBLE_DEVICES");
  CHECK_THROWS_WITH_AS(kept_cuda_backend(),
                       "this build has no CUDA backend for the Test Card (sm_89); with nvcc on "
                       "PATH, `make GPUS=89` builds for that card, and so does `TACIT_GPUS=89 pip "
                       "install .`",
                       UnusableGpu);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  CHECK_THROWS_WITH_AS(kept_cuda_backend(), doctest::Contains("no GPU was found"), NoGpu);
}
