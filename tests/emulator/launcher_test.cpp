// The CUDA launcher against the limits and faults of an emulated card.
#include <future>
#include <sstream>

#include "core/block_shape.h"
#include "kernels/dense/car_kernels.h"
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
    for (TabularDqn::Task& task : tasks) task.settings.updates = 1;
  }
  ~FreshDevice() { device = {}; }
  FreshDevice(const FreshDevice&) = delete;
  FreshDevice& operator=(const FreshDevice&) = delete;

  std::unique_ptr<Backend> backend() {
    return make_cuda_backend({.slice_steps = 10}, Precision::kFp32,
                             [&](const std::string& notice) { notices.push_back(notice); });
  }
  std::vector<TabularDqn::Result> run() { return backend()->run<TabularDqn>(tasks); }

  // A wave of these tasks has one slice, between its two transfers.
  const emulator::Launch& slice() const { return device.launches.at(1); }

  emulator::Device& device = emulator::device();
  std::vector<std::string> notices;
  PackedMdp packed{windy_lake()};
  std::vector<TabularDqn::Task> tasks{4, {small_lake_dqn(packed, {9, 6}), &packed}};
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
  CHECK(device.launches.size() == 3);
  device = {.memory_bytes = 24'000};
  const auto in_waves = run();
  CHECK(device.launches.size() == 6);
  CHECK(in_waves.back().parameters == at_once.back().parameters);
  CHECK(device.allocated_bytes == 0);
}

TEST_CASE_FIXTURE(FreshDevice, "threads that share a card wait for its memory") {
  const auto alone = run();
  device = {.memory_bytes = 24'000};
  const auto shared = backend();
  auto other = std::async(std::launch::async, [&] { return shared->run<TabularDqn>(tasks); });
  CHECK(shared->run<TabularDqn>(tasks).back().parameters == alone.back().parameters);
  CHECK(other.get().back().parameters == alone.back().parameters);
}

TEST_CASE_FIXTURE(FreshDevice, "few runs get wider blocks, and the same bits") {
  tasks.resize(1);
  const auto narrow = run();
  CHECK(slice().threads == kBlockThreads);
  device = {.widest_block = kWidestBlock};
  CHECK(run()[0].parameters == narrow[0].parameters);
  CHECK(slice().threads > kBlockThreads);
}

TEST_CASE_FIXTURE(FreshDevice, "many small runs get narrower blocks, and the same bits") {
  tasks.resize(12, tasks[0]);
  const auto ordinary = run();
  device = {.widest_block = kWidestBlock};
  CHECK(run().back().parameters == ordinary.back().parameters);
  CHECK(slice().threads == kNarrowestBlock);
}

TEST_CASE_FIXTURE(FreshDevice, "launches and copies follow waves, not runs") {
  CarRollout::Settings games;
  games.games = 3;
  games.steps = 2;
  games.agent = PolicyKind::kTable;
  const std::vector<std::int32_t> policy(car::grid::kPolicyWords, 0);
  for (const std::uint32_t runs : {1, 5}) {
    std::vector<CarRollout::Task> rollouts;
    for (games.key.low = 0; games.key.low < runs; ++games.key.low)
      rollouts.push_back({games, {{}, policy}});
    device = {};
    const auto card = backend();
    const auto results = card->run<CarRollout>(rollouts);
    CHECK(device.launches.size() == 4);  // One more gathers the histogram's keys.
    CHECK(device.copies == 3);           // The histogram's size, its keys and its counts.
    const Histogram expected = make_cpu_backend()->run<CarRollout>(rollouts).back().transitions;
    CHECK(results.back().transitions.keys == expected.keys);
    CHECK(results.back().transitions.counts == expected.counts);
    // Freeing memory waits for every stream, so later waves must make do with what there is.
    device.allocations = 0;
    card->run<CarRollout>(rollouts);
    CHECK(device.allocations == 0);
  }
}

TEST_CASE_FIXTURE(FreshDevice, "a card with too little shared memory says so, and what would fit") {
  tasks = {{small_lake_dqn(packed, {40, 6}), &packed}};
  tasks[0].settings.updates = 1;
  const auto in_shared = run();
  CHECK(notices.empty());
  const std::size_t too_little = slice().shared_bytes - kBlockHeaderBytes;
  device = {.shared_bytes = too_little};
  const auto small_card = backend();
  CHECK(small_card->run<TabularDqn>(tasks).back().parameters == in_shared.back().parameters);
  CHECK(slice().shared_bytes <= kBlockHeaderBytes);
  small_card->run<TabularDqn>(tasks);
  REQUIRE(notices.size() == 1);

  std::istringstream advice(notices[0].substr(notices[0].find('[') + 1));
  int first = 0;
  int second = 0;
  (advice >> first).ignore() >> second;
  CHECK(first > 30);
  tasks[0].settings.net = small_lake_dqn(packed, {first, second}).net;
  run();
  CHECK(notices.size() == 1);
}

TEST_CASE_FIXTURE(FreshDevice, "a card that must compile the PTX is announced") {
  // The emulator's build stands for sm_75 and sm_90.
  for (const auto& [architecture, compiles] :
       {std::pair{75, false}, {90, false}, {100, true}, {120, true}}) {
    device.architecture = architecture;
    CAPTURE(device.architecture);
    notices.clear();
    backend();
    REQUIRE(notices.size() == (compiles ? 1 : 0));
    const std::string remedy = "make GPUS=" + std::to_string(architecture);
    if (compiles) CHECK(notices[0].find(remedy) != std::string::npos);
  }
}

TEST_CASE_FIXTURE(FreshDevice, "an old driver is refused with both versions") {
  device.driver = 12040;
  CHECK_THROWS_WITH_AS(backend(),
                       "the NVIDIA driver runs CUDA up to 12.4, and this build is of CUDA 13, "
                       "which needs driver 580 or later; update the driver, or run `make clean` "
                       "and build with an older nvcc",
                       UnusableGpu);
}

TEST_CASE_FIXTURE(FreshDevice, "a card that cannot be used is refused with the true cause") {
  using doctest::Contains;
  device.state = emulator::State::kFull;
  CHECK_THROWS_WITH_AS(backend(), Contains("memory of the block emulator (sm_90) is full"),
                       UnusableGpu);
  device.state = emulator::State::kExclusive;
  CHECK_THROWS_WITH_AS(backend(), Contains("is in exclusive use"), UnusableGpu);
  device.state = emulator::State::kOtherCode;
  CHECK_THROWS_WITH_AS(backend(), Contains("`TACIT_GPUS=90 pip install .`"), UnusableGpu);
  device.architecture = 70;
  CHECK_THROWS_WITH_AS(backend(), Contains("needs a card of sm_75 or later"), UnusableGpu);
  device.state = emulator::State::kAbsent;
  CHECK_THROWS_WITH_AS(backend(), Contains("no GPU was found"), NoGpu);
}

TEST_CASE_FIXTURE(FreshDevice, "kept backends share the card's small buffers, but no notices") {
  const auto first = kept_cuda_backend()->run<TabularDqn>(tasks);
  device.openings = device.allocations = 0;
  CHECK(kept_cuda_backend()->run<TabularDqn>(tasks)[0].parameters == first[0].parameters);
  CHECK(device.openings == 0);
  CHECK(device.allocations == 0);

  // The card may be taken between two calls, and be free again later.
  device.state = emulator::State::kExclusive;
  CHECK_THROWS_AS(kept_cuda_backend(), UnusableGpu);
  device.state = emulator::State::kReady;

  // Its scratch is too large for shared memory, and it makes the wave too large to keep.
  tasks = {{small_lake_dqn(packed, {2000}), &packed}};
  tasks[0].settings.ring = 5'000'000;
  for (int call = 0; call < 2; ++call) {
    int heard = 0;
    const std::size_t held = device.allocated_bytes;
    CHECK_THROWS_AS(kept_cuda_backend(Precision::kFp32, [&](const std::string&) { ++heard; })
                        ->run<TabularDqn>(tasks, [](double) { throw Interrupted(); }),
                    Interrupted);
    CHECK(heard == 1);
    CHECK(device.allocations == call + 1);
    CHECK(device.allocated_bytes == held);
  }
}

TEST_CASE_FIXTURE(FreshDevice, "a fault on the device is an error that names the kernel") {
  device.failing_launch = 2;
  CHECK_THROWS_WITH(run(), "CUDA could not finish lake-dqn: launch failure");
  CHECK(device.allocated_bytes == 0);
}

TEST_SUITE_END();
