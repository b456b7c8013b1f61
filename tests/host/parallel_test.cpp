// Built under ThreadSanitizer too.
#include "host/base/parallel.h"

#include <atomic>
#include <future>
#include <latch>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include "core/memo.h"

using namespace tacit;

TEST_SUITE_BEGIN("launcher");

TEST_CASE("every item is trained once and finished once") {
  for (const int wave_size : {1, 7}) {
    for (const int threads : {1, 4}) {
      std::vector<int> stages(100, 0);
      run_waves(stages.size(), wave_size, threads, [&](std::size_t begin, std::size_t end) {
        std::vector<HostWork> left;
        for (std::size_t i = begin; i < end; ++i) {
          stages[i] += 1;
          left.emplace_back([&, i] { stages[i] *= 10; });
        }
        return left;
      });
      CHECK(stages == std::vector<int>(100, 10));
    }
  }
}

TEST_CASE("the host works on one wave while the device trains the next") {
  std::promise<void> attacked;
  std::promise<void> training;
  std::atomic<int> overlaps = 0;
  const auto meet = [&](std::promise<void>& own, std::promise<void>& other) {
    own.set_value();
    if (other.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready)
      ++overlaps;
  };
  run_waves(4, 2, 1, [&](std::size_t begin, std::size_t /*end*/) -> std::vector<HostWork> {
    if (begin == 0) return {[&] { meet(attacked, training); }};
    meet(training, attacked);
    return {};
  });
  CHECK(overlaps == 2);
}

TEST_CASE("a device's feeders each have a wave under way at once") {
  std::latch all_training(kDeviceFeeders);
  std::atomic<int> met = 0;
  run_waves(2 * kDeviceFeeders, 2, 1, [&](std::size_t /*begin*/, std::size_t /*end*/) {
    all_training.count_down();
    for (int waits = 0; waits < 60'000 && !all_training.try_wait(); ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    met += all_training.try_wait() ? 1 : 0;
    return std::vector<HostWork>{};
  });
  CHECK(met == kDeviceFeeders);
}

TEST_CASE("a device does not run far ahead of the host") {
  constexpr int kWave = 4;
  std::atomic<int> waiting = 0;
  std::atomic<bool> ran_ahead = false;
  run_waves(400, kWave, 1, [&](std::size_t /*begin*/, std::size_t /*end*/) {
    if (waiting.fetch_add(kWave) + kWave > (kDeviceFeeders + 3) * kWave) ran_ahead = true;
    return std::vector<HostWork>(kWave, [&] {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      --waiting;
    });
  });
  CHECK_FALSE(ran_ahead);
}

TEST_CASE("an exception on any thread stops the rest and reaches the caller") {
  std::atomic<int> started = 0;
  const auto body = [&](std::size_t /*index*/) {
    if (++started >= 5) throw std::range_error("fifth");
  };
  CHECK_THROWS_WITH(run_parallel(1000, 3, body), "fifth");
  CHECK(started <= 7);
}

TEST_CASE("results are made on any thread and used in order") {
  for (const std::size_t count : {0, 1, 96, 250}) {
    std::vector<std::size_t> used;
    map_in_order(
        count, 3, [](std::size_t index) { return 7 * index; },
        [&](std::size_t index, std::size_t result) {
          if (index == used.size() && result == 7 * index) used.push_back(result);
        });
    CHECK(used.size() == count);
  }
}

TEST_CASE("a memo computes each result once") {
  Memo<std::size_t, std::size_t> squares(100);
  std::atomic<int> computed = 0;
  std::atomic<std::size_t> sum = 0;
  run_parallel(400, 4, [&](std::size_t index) {
    sum += *squares.get(index % 4, [&] {
      ++computed;
      return index % 4 * (index % 4);
    });
  });
  CHECK(computed == 4);
  CHECK(sum == 1400);
}

TEST_SUITE_END();
