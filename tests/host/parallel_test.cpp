// Built under ThreadSanitizer too.
#include "host/base/parallel.h"

#include <atomic>
#include <future>
#include <latch>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include "core/memo.h"
#include "host/sweep/waves.h"
#include "kernels/launch/cpu_lockstep.h"

using namespace tacit;

namespace {

// The runner asks a backend for nothing but the size of its waves.
struct WavesOf final : Backend {
  explicit WavesOf(int size) : size(size) {}
  std::string name() const override { return "test"; }
  std::string device() const override { return "none"; }
  int wave_size() const override { return size; }
  int row_padding() const override { return 0; }
  void run_jobs(std::string_view /*kernel*/, const LateKernel* /*code*/,
                std::span<const Job> /*jobs*/, const OnProgress& /*on_progress*/) override {}
  int size;
};

void run_in_waves(const std::vector<Stage>& stages, int wave_size, int threads) {
  WavesOf backend(wave_size);
  const Context context{.threads = threads};
  Progress progress(context, "test", 0, 0);
  run_stages(stages, {backend, context, progress});
}

// Two threads that each come here wait for the other.
bool meet(std::promise<void>& own, std::promise<void>& other) {
  own.set_value();
  return other.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready;
}

}  // namespace

TEST_SUITE_BEGIN("launcher");

TEST_CASE("every run is trained once and finished once, in a wave of its own kind") {
  for (const int wave_size : {1, 7}) {
    for (const int threads : {1, 4}) {
      std::vector<int> steps(100, 0);
      std::atomic<int> waves = 0;
      const auto alike = [](std::size_t run, std::size_t other) { return run % 2 == other % 2; };
      const auto train = [&](RunWave& wave) {
        ++waves;
        for (const std::size_t run : wave.runs) {
          steps[run] += alike(run, wave.runs[0]) ? 1 : 2;
          wave.host_work.emplace_back([&, run] { steps[run] *= 10; });
        }
      };
      run_in_waves({{first_runs(steps.size()), train, {}, alike}}, wave_size, threads);
      CHECK(steps == std::vector<int>(100, 10));
      CHECK(waves == 2 * divide_up(50, wave_size));
    }
  }
}

TEST_CASE("the host works on one wave while the device trains the next") {
  std::promise<void> attacked;
  std::promise<void> training;
  std::atomic<int> overlaps = 0;
  const auto train = [&](RunWave& wave) {
    if (wave.runs[0] == 0) wave.host_work = {[&] { overlaps += meet(attacked, training) ? 1 : 0; }};
    if (wave.runs[0] != 0) overlaps += meet(training, attacked) ? 1 : 0;
  };
  run_in_waves({{first_runs(4), train}}, 2, 1);
  CHECK(overlaps == 2);
}

TEST_CASE("a device's feeders each have a wave under way at once") {
  std::latch all_training(kDeviceFeeders);
  std::atomic<int> met = 0;
  const auto train = [&](RunWave& /*wave*/) {
    all_training.count_down();
    for (int waits = 0; waits < 60'000 && !all_training.try_wait(); ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    met += all_training.try_wait() ? 1 : 0;
  };
  run_in_waves({{first_runs(2 * kDeviceFeeders), train}}, 2, 1);
  CHECK(met == kDeviceFeeders);
}

TEST_CASE("a device does not run far ahead of the host") {
  constexpr int kWave = 4;
  std::atomic<int> waiting = 0;
  std::atomic<bool> ran_ahead = false;
  const auto train = [&](RunWave& wave) {
    if (waiting.fetch_add(kWave) + kWave > (kDeviceFeeders + 3) * kWave) ran_ahead = true;
    wave.host_work.assign(kWave, [&] {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      --waiting;
    });
  };
  run_in_waves({{first_runs(400), train}}, kWave, 1);
  CHECK_FALSE(ran_ahead);
}

TEST_CASE("a wave waits for the runs that it names, with their host work, and for no others") {
  // Runs 4 and 5 wait for run 2, while run 0 is still training.
  std::promise<void> unrelated;
  std::promise<void> follower;
  std::atomic<int> overlaps = 0;
  bool has_ended = false;
  bool saw_it_ended = false;
  const auto lead = [&](RunWave& wave) {
    if (wave.runs[0] == 0) overlaps += meet(unrelated, follower) ? 1 : 0;
    if (wave.runs[0] != 2) return;
    wave.host_work = {[&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      has_ended = true;
    }};
  };
  const auto follow = [&](RunWave& /*wave*/) {
    saw_it_ended = has_ended;
    overlaps += meet(follower, unrelated) ? 1 : 0;
  };
  run_in_waves(
      {{first_runs(4), lead}, {{4, 5}, follow, {}, {}, [](std::size_t /*run*/) { return 2; }}}, 2,
      1);
  CHECK(saw_it_ended);
  CHECK(overlaps == 2);
}

TEST_CASE("a wave that fails frees those that wait for it") {
  for (const int wave_size : {1, 2}) {
    std::atomic<bool> followed = false;
    const auto lead = [](RunWave& /*wave*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      throw std::range_error("first");
    };
    const Stage followers{{1, 2, 3},
                          [&](RunWave& /*wave*/) { followed = true; },
                          {},
                          {},
                          [](std::size_t /*run*/) { return 0; }};
    CHECK_THROWS_WITH(run_in_waves({{{0}, lead}, followers}, wave_size, 3), "first");
    CHECK_FALSE(followed);
  }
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

TEST_CASE(
    "in lockstep, each team sees all of the step before, and an exception ends every thread") {
  constexpr int kTeams = 5, kSteps = 40;
  for (const int threads : {1, 2, 7}) {
    std::vector<std::vector<int>> totals(kSteps + 1, std::vector<int>(kTeams));
    totals[0][0] = 1;
    run_in_lockstep(1, kSteps + 1, kTeams, threads, [&](int /*thread*/, int step, int team) {
      totals[step][team] += 1 + *std::ranges::min_element(totals[step - 1]);
    });
    CHECK(totals.back() == std::vector<int>(kTeams, kSteps));
    std::atomic<int> latest = 0;
    CHECK_THROWS_AS(run_in_lockstep(0, kSteps, kTeams, threads,
                                    [&](int /*thread*/, int step, int team) {
                                      latest = step;
                                      if (step == 3 && team == 2) throw Interrupted();
                                    }),
                    Interrupted);
    CHECK(latest == 3);
  }
}

TEST_CASE("in lockstep, the teams of one step run at the same time") {
  std::latch all_begun(3);
  std::vector<int> calls(3);
  run_in_lockstep(0, 1, 3, 3, [&](int thread, int /*step*/, int /*team*/) {
    all_begun.arrive_and_wait();
    ++calls[thread];
  });
  CHECK(calls == std::vector{1, 1, 1});
}

TEST_SUITE_END();
