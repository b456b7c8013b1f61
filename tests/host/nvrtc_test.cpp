// A user's world for a GPU. Compiling it takes neither a card nor a driver.
#include "host/base/build.h"
#include "host/base/text_file.h"
#include "host/worlds/compile/world_file.h"
#include "kernels/dense/control_kernels.h"
#include "tests/support/backends.h"

using namespace tacit;
using doctest::Contains;

namespace {

bool lacks_nvrtc() {
  if (compilers().find("nvcc") != std::string::npos) return false;
  test::skip("this build has no CUDA");
  return true;
}

// It uses what docs/worlds.md promises of the standard library.
constexpr const char* kLibraryWorld = R"(#include <tacit/environment.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
struct Library {
  static constexpr int kObservations = 1, kActions = 3, kMaxSteps = 5;
  static constexpr float kTable[] = {1, 2, 3};
  static constexpr std::array<float, 3> kArray = {3, 2, 1};
  struct State { std::array<float, 2> x; std::uint8_t mode; double total; };
  State reset(tacit::Random& random) const { return {{random.uniform(), 0}, 0, 0}; }
  tacit::Outcome step(State& state, int action, tacit::Random&) const {
    state.x[0] = std::clamp(std::sin(state.x[0]) + kTable[action] - kArray[action], -1.0F, 1.0F);
    state.total += std::pow(std::abs(state.x[0]), 1.5) * std::numbers::pi + std::max(action, 1);
    std::swap(state.x[0], state.x[1]);
    return {.reward = std::exp(-state.x[0]) + sqrtf(2) * static_cast<float>(std::sqrt(action)), .terminated = !std::isfinite(state.total)};
  }
  void observe(const State& state, float* out) const { out[0] = std::atan2(state.x[0], state.x[1]); }
};
TACIT_ENVIRONMENT(Library)
)";

void check_cubin(const WorldFile& file, KernelTemplate form, int architecture, bool shared,
                 bool is_bf16 = false) {
  const std::string cubin = WorldFile::Kernel(file, form).on_gpu({architecture, shared, is_bf16});
  CHECK(cubin.starts_with("\177ELF"));
  CHECK(cubin.find(std::string(".text.") + LateKernel::kEntryName) != std::string::npos);
}

}  // namespace

TEST_SUITE_BEGIN("nvrtc");

TEST_CASE("NVRTC compiles every learner for a user's world") {
  if (lacks_nvrtc()) return;
  const WorldFile file({"battery.h", read_text("../examples/worlds/battery.h")}, {});
  // Plain DQN is the loop that both penalties are in.
  for (const KernelTemplate form :
       {ControlPpdqn::kTemplate, ControlExact::kTemplate, ControlActorCritic::kTemplate}) {
    INFO(std::string(form.type));
    check_cubin(file, form, 90, true);
  }
  // HidingPpo, below, has PPO in FP32.
  check_cubin(file, ControlPpo::kTemplate, 90, true, true);
}

TEST_CASE("NVRTC compiles a world with continuous actions, tables and a view") {
  if (lacks_nvrtc()) return;
  const WorldFile file({"household.h", read_text("../examples/household/household.h")}, {});
  for (const KernelTemplate form :
       {ControlHidingPpo::kTemplate, ControlActorCritic::kTemplate, ControlRollout::kTemplate}) {
    INFO(std::string(form.type));
    check_cubin(file, form, 90, true);
  }
}

TEST_CASE(
    "a world may use the common parts of the standard library on a GPU, and hears of others") {
  if (lacks_nvrtc()) return;
  check_cubin(WorldFile({"library.h", kLibraryWorld}, {}), ControlRollout::kTemplate, 75, false);
  const WorldFile other({"other.h", std::string("// A comment.\n#include <map>\n") + kLibraryWorld},
                        {});
  CHECK_THROWS_WITH_AS(check_cubin(other, ControlRollout::kTemplate, 90, true),
                       Contains("other.h:2: "), InputError);
}

TEST_CASE("a fault of NVRTC's own is not blamed on the world") {
  if (lacks_nvrtc()) return;
  const WorldFile file({"library.h", kLibraryWorld}, {});
  CHECK_THROWS_WITH(check_cubin(file, ControlRollout::kTemplate, 1, true),
                    Contains("through no fault of the world: NVRTC_ERROR_INVALID_OPTION"));
}

TEST_SUITE_END();
