// Slices and waves, on every backend.
#include "core/block_shape.h"
#include "kernels/dense/car_kernels.h"
#include "kernels/fma_peak.h"
#include "kernels/launch/plan.h"
#include "tests/support/backends.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("kernels");

TEST_CASE("a run has the same bits alone, among others, in any slices, waves and blocks") {
  std::mt19937 random(1);
  const PackedMdp packed(windy_lake());
  std::vector<TabularDqn::Task> lakes(3, {small_lake_dqn(packed, {9, 6}), &packed});
  for (TabularDqn::Task& lake : lakes) lake.settings.updates = 3;
  lakes[0].settings.key = {1, 1};
  lakes[2].settings.updates = 1;
  TabularPpo::Task ppo{small_lake_ppo(packed, {6}), &packed};
  ppo.settings.updates_per_round = 1;
  Ppdqn::Settings hider = small_ppdqn({13}, {9}, 3);
  hider.agent.updates = 4;
  const std::vector<float> reference = random_floats(random, hider.agent.net.parameters, 1);

  for (const Target& target : targets()) {
    INFO("backend: ", target.name);
    const auto whole = target.make({.slice_steps = 1000, .block_threads = kWidestBlock});
    const auto cut =
        target.make({.slice_steps = 1, .wave_bytes = 20'000, .block_threads = kNarrowestBlock});
    const auto together = cut->run<TabularDqn>(lakes);
    CHECK(whole->run<TabularDqn>({lakes[1]})[0].parameters == together[1].parameters);
    CHECK(together[0].parameters != together[1].parameters);
    CHECK(whole->run<TabularPpo>({ppo})[0].actor == cut->run<TabularPpo>({ppo})[0].actor);
    CHECK(whole->run<CarDqn>({{{hider.agent}}})[0].agent ==
          cut->run<CarDqn>({{{hider.agent}}})[0].agent);
    CHECK(whole->run<Ppdqn>({{hider, {reference}}})[0].agent ==
          cut->run<Ppdqn>({{hider, {reference}}})[0].agent);
  }
}

TEST_CASE("progress adds up to the number of tasks, and a throw from it cancels") {
  const std::vector<FmaPeak::Task> tasks = {{{{3, 2}}}, {{{7, 1}}}};
  on_each_backend([&](Backend& backend) {
    double done = 0;
    const auto results = backend.run<FmaPeak>(tasks, [&](double share) { done += share; });
    CHECK(done == doctest::Approx(2));
    // Each step maps the mean m to 1 + (m + 4.5) 0.999^1024.
    double mean = 0;
    for (int step = 0; step < 3; ++step)
      mean = 1 + (mean + 4.5) * std::pow(0.999, FmaPeak::kRounds);
    CHECK(results[0] == doctest::Approx(mean).epsilon(1e-4));
    CHECK_THROWS_AS(backend.run<FmaPeak>(tasks, [](double) { throw std::range_error("stop"); }),
                    std::range_error);
    CHECK(backend.run<FmaPeak>({}).empty());
  });
}

TEST_CASE("slices cover every step once, and start small again after the warm-up") {
  for (const Extent extent : {Extent{2000, 1, 0}, {2000, 1, 700}, {9, 1, 1}, {5, 1, 5}}) {
    int reached = 0;
    run_in_slices(extent, 0, [&](int begin, int end) {
      CHECK(begin == reached);
      if (begin < extent.warm_up) CHECK(end <= extent.warm_up);
      if (begin == extent.warm_up && begin > 0) CHECK(end == begin + 1);
      reached = end;
    });
    CHECK(reached == extent.steps);
  }
}

TEST_CASE("the first slice of long steps is one step") {
  int first_end = 0;
  run_in_slices({.steps = 20, .has_long_steps = true}, 0, [&](int begin, int end) {
    if (begin == 0) first_end = end;
  });
  CHECK(first_end == 1);
}

TEST_CASE("waves hold every job once, within the memory, without overlap") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Job> jobs(random() % 30);
    for (Job& job : jobs) {
      job = {{1, static_cast<int>(1 + random() % 3)},
             64 * (1 + random() % 20),
             64 * (random() % 10),
             {},
             {}};
    }
    constexpr std::size_t kDevice = 4096;
    constexpr std::size_t kShared = 320;
    std::vector<int> seen(jobs.size(), 0);
    bool sound = true;
    for (const Wave& wave : plan_waves(jobs, kDevice, kShared)) {
      std::size_t end = 0;
      for (const Wave::Member& member : wave.members) {
        const Job& job = jobs[member.job];
        ++seen[member.job];
        sound = sound && member.memory_offset >= end &&
                member.scratch_offset >= member.memory_offset + job.memory_bytes;
        sound = sound && (wave.scratch_is_shared ? job.scratch_bytes <= wave.shared_bytes
                                                 : job.scratch_bytes > kShared);
        end = member.scratch_offset +
              (wave.scratch_is_shared ? 0 : job.extent.teams * job.scratch_bytes);
      }
      sound = sound && end <= wave.device_bytes && wave.device_bytes <= kDevice &&
              wave.shared_bytes <= kShared;
    }
    CHECK(sound);
    CHECK(seen == std::vector<int>(jobs.size(), 1));
  }
  CHECK_THROWS_WITH(plan_waves(std::vector<Job>(1, {{}, 3U << 20U, 0, {}, {}}), 1U << 20U, 0),
                    "one run needs 3 MiB of device memory, and 1 MiB are free");
}

TEST_SUITE_END();
