// tacit-cublas-peer dqn|ppdqn RUNS UPDATES: the unfused baseline's rate, and its first run's speed.
#include "bench/peers/cublas/device.h"
#include "cli/console.h"
#include "cli/guard.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/studies/identity/agents.h"
#include "host/studies/identity/measures.h"
#include "host/sweep/settings/study_file.h"

int main(int count, char** arguments) {
  using namespace tacit;
  return run_guarded("tacit-cublas-peer", [&] {
    const std::string work = count == 4 ? arguments[1] : "";
    const double runs = count == 4 ? parse_number(arguments[2]).value_or(0) : 0;
    if ((work != "dqn" && work != "ppdqn") || !(runs >= 1 && runs <= 65'535)) {
      throw InputError("usage", "tacit-cublas-peer dqn|ppdqn RUNS UPDATES, with 1 to 65,535 runs");
    }
    Settings settings(StudyKind::kIdentity);
    settings.set("dqn.updates", parse_value(arguments[3]), "UPDATES");
    const auto backend = make_cuda_backend();
    const CarDqn::Settings a = reference_training(settings, 0);
    Ppdqn::Settings training = hider_training(settings, {"b-prime", "next-state", 1}, 0);
    std::vector<float> reference;
    if (work == "dqn") training.agent = a.agent;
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
          speed_of(backend->run<CarRollout>({{evaluation(settings, a), {timed.first_net}}})[0])}});
    return 0;
  });
}
