// Sweeps with a trainer of one's own.
#include <doctest/doctest.h>

#include "tacit/tacit.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;

TEST_SUITE_BEGIN("api");

TEST_CASE_FIXTURE(test::ScratchFolder, "a sweep resumes only with the trainer that made its rows") {
  const auto sweep_with = [&](int action, int seeds) {
    SweepRequest request{"",
                         path("out"),
                         {{"study", "reward"},
                          {"maps", List{"5x5-ring"}},
                          {"methods", List{}},
                          {"epsilons", List{1.0, 2.0}},
                          {"attacks", List{}},
                          {"seeds", seeds}}};
    request.trainers = {{"mine", [=](const std::vector<TrainerJob>& jobs, const auto& deliver) {
                           for (const TrainerJob& job : jobs)
                             deliver(Actions{std::vector(25, job.epsilon == 2 ? action : 0)});
                         }}};
    return sweep(request, {.backend = BackendChoice::kCpu, .threads = 1});
  };
  sweep_with(1, 2);
  const std::string manifest = read("out/manifest.json");
  CHECK_THROWS_WITH_AS(sweep_with(2, 3), doctest::Contains("its trainer mine is different here"),
                       InputError);
  CHECK(read("out/manifest.json") == manifest);
  CHECK(sweep_with(1, 3).resumed_runs == 4);
}

TEST_SUITE_END();
