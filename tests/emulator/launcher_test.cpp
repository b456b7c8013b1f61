// The CUDA launcher against the limits and faults of an emulated card.
#include "tests/emulator/device.h"
#include "tests/support/backends.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// This file is only in the emulator's programs, where there always is a "GPU".
const bool kUsesCuda = use_cuda = true;

struct FreshDevice {
  FreshDevice() {
    device = {};
    for (LakeDqn::Task& task : tasks) task.settings.updates = 1;
  }
  ~FreshDevice() { device = {}; }
  FreshDevice(const FreshDevice&) = delete;
  FreshDevice& operator=(const FreshDevice&) = delete;

  std::vector<LakeDqn::Result> run() const {
    return make_cuda_backend({.slice_steps = 10})->run<LakeDqn>(tasks);
  }

  emulator::Device& device = emulator::device();
  PackedMdp packed{windy_lake()};
  std::vector<LakeDqn::Task> tasks{4, {small_lake_dqn(packed, {9, 6}), &packed}};
};

}  // namespace

TEST_CASE_FIXTURE(FreshDevice, "TF32 is refused where the code that runs is older than sm_80") {
  CHECK(make_cuda_backend({}, Precision::kTf32)->device().ends_with("TF32"));
  device.architecture = 75;
  CHECK_THROWS_AS(make_cuda_backend({}, Precision::kTf32), NoGpu);
  CHECK(make_cuda_backend()->occupancy("car-dqn", 70'000).blocks == 3);
}

TEST_SUITE_BEGIN("launcher");

TEST_CASE_FIXTURE(FreshDevice, "a sweep that exceeds the card's memory runs in waves") {
  REQUIRE(kUsesCuda);
  const auto at_once = run();
  CHECK(device.launches == 1);
  device = {.memory_bytes = 24'000};
  const auto in_waves = run();
  CHECK(device.launches == 2);
  CHECK(in_waves.back().parameters == at_once.back().parameters);
  CHECK(device.allocated_bytes == 0);
}

TEST_CASE_FIXTURE(FreshDevice, "a card with less shared memory gets the global workspace") {
  const auto in_shared = run();
  CHECK(device.last_shared_bytes > 4096);
  device = {.shared_bytes = 4096};
  CHECK(run().back().parameters == in_shared.back().parameters);
  CHECK(device.last_shared_bytes == 0);
}

TEST_CASE_FIXTURE(FreshDevice, "a fault on the device is an error that names the kernel") {
  device.failing_launch = 1;
  CHECK_THROWS_WITH(run(), "CUDA could not finish lake-dqn: launch failure");
  CHECK(device.allocated_bytes == 0);
}

TEST_SUITE_END();
