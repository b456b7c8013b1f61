// Which backend `auto` takes, and what it says, on a machine with an emulated card.
#include <algorithm>

#include "tacit/sweep.h"
#include "tacit/train.h"
#include "tests/emulator/device.h"
#include "tests/support/backends.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;

namespace {

struct Listener {
  Listener() { device = {}; }
  ~Listener() { device = {}; }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  Context context(BackendChoice backend = BackendChoice::kAuto) {
    notices.clear();
    return {.backend = backend,
            .on_notice = [this](const std::string& notice) { notices.push_back(notice); }};
  }

  bool heard(const std::string& start) const {
    return std::ranges::any_of(notices,
                               [&](const auto& notice) { return notice.starts_with(start); });
  }

  bool takes_card(const SweepRequest& request) {
    return dry_run(request, context()).device_memory_bytes > 0;
  }

  SweepRequest small_sweep(int seeds) const {
    folder.write("small.toml", "seeds = " + std::to_string(seeds) + R"(
      study = "reward"
      maps = ["5x5-ring"]
      methods = ["vi"]
      attack.shuffles = 2
      evaluation = {episodes = 4, steps = 6})");
    return {.study = folder.path("small.toml"), .out = folder.path("out")};
  }

  emulator::Device& device = emulator::device();
  std::vector<std::string> notices;
  test::ScratchFolder folder;
};

}  // namespace

TEST_SUITE_BEGIN("launcher");

TEST_CASE_FIXTURE(Listener, "auto leaves the card alone for one run or little work") {
  // Any look at this card would be heard of.
  device.state = emulator::State::kFull;
  train({.world = World::from_map("5x5-ring"), .method = "vi"}, context());
  CHECK(heard("backend: cpu"));
  CHECK_FALSE(heard("Warning:"));
  CHECK(sweep(small_sweep(20), context()).backend == "cpu");
  CHECK_FALSE(heard("Warning:"));
}

TEST_CASE_FIXTURE(Listener, "auto takes the card for many long runs, in every shard of them") {
  for (const char* preset : {"reward", "identity", "control"}) CHECK(takes_card({.study = preset}));
  CHECK(heard("backend: cuda (block emulator"));
  CHECK(takes_card({.study = "control", .shard = {0, 1000}}));
  // Attacks run on the host, however many there are.
  CHECK_FALSE(takes_card(small_sweep(100'000)));
  folder.write("one.toml",
               "study = 'control'\nenvs = ['cartpole']\nmethods = ['ppo']\nseeds = 1\nppo.steps = "
               "1000000000");
  CHECK_FALSE(takes_card({.study = folder.path("one.toml")}));
}

TEST_CASE_FIXTURE(Listener, "auto resumes a folder on the backend that began it") {
  CHECK(sweep(small_sweep(1), context(BackendChoice::kCuda)).backend == "cuda");
  const SweepResult longer = sweep(small_sweep(2), context());
  CHECK(longer.backend == "cuda");
  CHECK(longer.resumed_runs == 1);

  SweepRequest on_cpu = small_sweep(1);
  on_cpu.out = folder.path("other");
  sweep(on_cpu, context());
  CHECK_FALSE(takes_card({.study = "reward", .out = on_cpu.out}));
  CHECK(heard("note: this folder was begun on the CPU"));
}

TEST_CASE_FIXTURE(Listener, "auto warns of a card that it cannot use") {
  for (const auto state :
       {emulator::State::kFull, emulator::State::kExclusive, emulator::State::kOtherCode}) {
    device.state = state;
    CHECK_FALSE(takes_card({.study = "control"}));
    CHECK(heard("Warning: this runs on the CPU, since "));
    CHECK_THROWS_AS(sweep(small_sweep(1), context(BackendChoice::kCuda)), InputError);
  }
}

TEST_SUITE_END();
