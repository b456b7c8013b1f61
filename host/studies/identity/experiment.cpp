#include "host/studies/identity/experiment.h"

#include <algorithm>

#include "host/studies/identity/frontier.h"
#include "host/studies/identity/world.h"

namespace tacit {
namespace {

// As in b-exact-lambda0.001-seed0.
std::string file_stem(const Json& coordinates) {
  std::string stem;
  for (const auto& item : coordinates.items()) {
    if (item.value().is_null()) continue;
    const bool speaks_for_itself = item.key() == "agent" || item.key() == "penalty";
    stem +=
        (stem.empty() ? "" : "-") + (speaks_for_itself ? "" : item.key()) + to_text(item.value());
  }
  std::erase_if(stem, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
  std::replace(stem.begin(), stem.end(), ',', 'x');
  return stem;
}

// Runs are numbered in groups: an A, and then all who hide behind it.
class IdentityExperiment final : public SimulatorExperiment {
 public:
  IdentityExperiment(Study given, std::vector<ControlWorld> given_worlds,
                     std::optional<RecordedReference> recording)
      : SimulatorExperiment(std::move(given), std::move(given_worlds)),
        world_(worlds().empty() ? make_car_world(optima_)
                                : make_env_world(study(), worlds().front(), std::move(recording))),
        seeds_(study().settings.at("seeds")),
        hiders_(hiders_of(study().settings)),
        runs_(count_runs(study(), {study().grid_points(), seeds_.size(), group_size()})) {}

  void check(const Context& /*context*/) const override {
    for (std::size_t point = 0; point < study().grid_points(); ++point)
      world_->check(*settings_at(point), hiders_);
  }

  std::size_t runs() const override { return runs_; }

  Json coordinates(std::size_t number) const override {
    const std::size_t group = number / group_size();
    Json cells = {{"agent", "a"},
                  {"penalty", nullptr},
                  {"lambda", nullptr},
                  {"seed", seeds_[group % seeds_.size()]}};
    if (const Hider* hider = hider_of(number))
      cells.update(
          {{"agent", hider->agent}, {"penalty", hider->penalty}, {"lambda", hider->lambda}});
    cells.update(study().grid_values(group / seeds_.size()));
    return cells;
  }

  double work(std::size_t number) const override { return world_->work(decode(number)); }
  Footprint footprint(std::size_t number) override { return world_->footprint(decode(number)); }

  void prepare(const std::filesystem::path& folder, Backend& backend,
               const Context& context) override {
    solve_frontier(*this, optima_, folder, backend, context);
  }
  std::vector<std::string> prepared_files() const override { return frontier_files(*this); }

  // A bounded number of references is kept at a time, so memory does not grow with the sweep.
  void execute(const RunNumbers& numbers, const Workers& workers, const Finish& finish) override {
    const std::size_t most_references = runs_to_keep_busy(workers);
    // An A that has its row already is trained again, but only for its hiders.
    const auto is_wanted = [&](std::size_t run) {
      return std::ranges::binary_search(numbers, run);
    };
    const Finish finish_if_wanted = [&](std::size_t run, const FinishedRun& finished) {
      if (is_wanted(run)) finish(run, finished);
    };
    for (auto next = numbers.begin(); next != numbers.end();) {
      References references;
      Stage of_a{{},
                 [&](RunWave& wave) { run_wave(wave, references, workers, finish_if_wanted); },
                 [&](std::size_t run) { return is_wanted(run) ? work(run) : 0; }};
      Stage of_hiders = of_a;
      of_hiders.share_kernels = [&](std::size_t run, std::size_t other) {
        return hider_of(run)->is_exact() == hider_of(other)->is_exact();
      };
      of_hiders.waits_for = [&](std::size_t run) { return a_of(run); };
      for (; next != numbers.end(); ++next) {
        if (references.size() == most_references && !references.contains(a_of(*next))) break;
        if (references.try_emplace(a_of(*next)).second) of_a.runs.push_back(a_of(*next));
        if (hider_of(*next) != nullptr) of_hiders.runs.push_back(*next);
      }
      run_stages({of_a, of_hiders}, workers);
    }
  }

  StudyTables tables() const override { return world_->tables(); }

 private:
  using References = std::map<std::size_t, Reference>;  // By the number of A's run.

  std::size_t group_size() const { return 1 + hiders_.size(); }
  std::size_t a_of(std::size_t number) const { return number - number % group_size(); }
  const Hider* hider_of(std::size_t number) const {
    return number == a_of(number) ? nullptr : &hiders_[number - a_of(number) - 1];
  }

  IdentityRun decode(std::size_t number) const {
    const std::size_t group = number / group_size();
    return {settings_at(group / seeds_.size()), seeds_[group % seeds_.size()].get<std::int64_t>(),
            hider_of(number), "trajectories/" + file_stem(coordinates(number))};
  }

  void run_wave(RunWave& given, References& references, const Workers& workers,
                const Finish& finish) {
    ControlWave wave{worlds().empty() ? nullptr : &worlds().front(), workers.backend,
                     given.on_progress, std::vector<ControlOutcome>(given.runs.size())};
    std::vector<IdentityRun> runs;
    for (const std::size_t number : given.runs) {
      Reference& reference = references.at(a_of(number));
      if (!reference.failure.empty())
        wave.outcomes[runs.size()].status = "reference-" + reference.failure;
      runs.emplace_back(decode(number)).reference = &reference;
    }
    world_->train(wave, runs);
    world_->play(wave, runs);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      given.host_work.emplace_back([&, number = given.runs[i], run = std::move(runs[i]),
                                    outcome = std::move(wave.outcomes[i]),
                                    on_progress = given.on_progress]() mutable {
        finish(number, world_->record(run, outcome, workers));
        if (run.hider == nullptr && !outcome.is_ok()) run.reference->failure = outcome.status;
        on_progress(kRecordShare);
      });
    }
  }

  OptimalReferences optima_;  // The car's runs and its frontier share them.
  std::unique_ptr<IdentityWorld> world_;
  const Json& seeds_;
  std::vector<Hider> hiders_;
  std::size_t runs_;
};

}  // namespace

std::unique_ptr<SimulatorExperiment> make_identity_experiment(Study study,
                                                              std::vector<ControlWorld> worlds,
                                                              const Context* context) {
  std::optional<RecordedReference> recording;
  if (context != nullptr && is_recorded(study.settings))
    recording = read_reference(study, worlds.front(), *context);
  return std::make_unique<IdentityExperiment>(std::move(study), std::move(worlds),
                                              std::move(recording));
}

}  // namespace tacit
