// tacit-cublas-peer dqn|ppdqn RUNS UPDATES: the unfused baseline's rate, and its first run's speed.
#include "bench/peers/cublas/device.h"
#include "host/cli/common.h"
#include "host/cli/guard.h"
#include "host/identity/agents.h"
#include "host/input/error.h"
#include "host/input/text.h"

int main(int count, char** arguments) {
  using namespace tacit;
  return run_guarded("tacit-cublas-peer", [&] {
    const std::string work = count == 4 ? arguments[1] : "";
    const double runs = count == 4 ? parse_number(arguments[2]).value_or(0) : 0;
    if ((work != "dqn" && work != "ppdqn") || !(runs >= 1 && runs <= 65'535)) {
      throw InputError("usage", "tacit-cublas-peer dqn|ppdqn RUNS UPDATES, with 1 to 65,535 runs");
    }
    Settings settings(StudyKind::kIdentity);
    set_from_flag(settings, "dqn.updates", "UPDATES", arguments[3]);
    const auto backend = make_cuda_backend();
    const CarDqn::Settings a = reference_training(settings, 0);
    Ppdqn::Settings training = ppdqn_training(settings, {"b-prime", "next-state", 1}, 0);
    std::vector<float> reference;
    if (work == "dqn") training.agent = a;
    if (work == "ppdqn") reference = backend->run<CarDqn>({{a}})[0].agent;

    // cuBLAS loads its kernels at their first use, which must not be timed.
    Ppdqn::Settings brief = training;
    brief.agent.updates = 1;
    unfused::train_with_cublas(brief, static_cast<int>(runs), reference);
    const unfused::Timed timed =
        unfused::train_with_cublas(training, static_cast<int>(runs), reference);
    print_json(
        {{"updates_per_s", static_cast<int>(runs) * settings.real("dqn.updates") / timed.seconds},
         {"speed",
          backend->run<CarRollout>({{evaluation(settings, a), {timed.first_net}}})[0].speed}});
    return 0;
  });
}
