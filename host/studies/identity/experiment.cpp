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

// Whether a setting can change a run of this hider, or without one a run of A.
bool changes_agent(const std::string& key, const Hider* hider) {
  if (key.starts_with("rewards.") && !key.starts_with("rewards.a."))
    return hider != nullptr && key.starts_with("rewards." + hider->agent + ".");
  const bool is_of_discriminator = key.starts_with("discriminator.") ||
                                   key.starts_with("ppo.discriminator_") ||
                                   key == "penalty.normalize";
  return !is_of_discriminator || (hider != nullptr && !hider->is_exact());
}

// Slots are numbered in groups: an A, and then all who hide behind it. Each is a run, unless it
// would repeat one at an earlier point of the grid.
class IdentityExperiment final : public SimulatorExperiment {
 public:
  IdentityExperiment(Study given, std::vector<ControlWorld> given_worlds,
                     std::optional<RecordedReference> recording)
      : SimulatorExperiment(std::move(given), std::move(given_worlds)),
        world_(worlds().empty() ? make_car_world(optima_)
                                : make_env_world(study(), worlds().front(), std::move(recording))),
        seeds_(study().settings.at("seeds")),
        hiders_(hiders_of(study().settings)) {
    const std::size_t slots = count_runs(study(), {study().grid_points(), point_size()});
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (study().grid.empty() || first_alike(slot) == slot) slots_.push_back(slot);
    }
  }

  void check(const Context& /*context*/) const override {
    for (std::size_t point = 0; point < study().grid_points(); ++point)
      world_->check(*settings_at(point), hiders_);
  }

  std::size_t runs() const override { return slots_.size(); }

  Json coordinates(std::size_t number) const override {
    const std::size_t group = slots_[number] / group_size();
    Json cells = {{"agent", "a"},
                  {"penalty", nullptr},
                  {"lambda", nullptr},
                  {"seed", seeds_[group % seeds_.size()]}};
    if (const Hider* hider = hider_of(number))
      cells.update(
          {{"agent", hider->agent}, {"penalty", hider->penalty}, {"lambda", hider->lambda}});
    cells.update(study().grid_cells(group / seeds_.size(), changes(slots_[number])));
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
    auto unfinished = numbers.begin();
    const auto is_wanted = [&](std::size_t run) {
      return std::binary_search(unfinished, numbers.end(), run);
    };
    const Finish finish_if_wanted = [&](std::size_t run, const FinishedRun& finished) {
      if (is_wanted(run)) finish(run, finished);
    };
    for (auto next = numbers.begin(); next != numbers.end(); unfinished = next) {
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
  std::size_t point_size() const { return count_runs(study(), {seeds_.size(), group_size()}); }
  const Hider* hider_in(std::size_t slot) const {
    return slot % group_size() == 0 ? nullptr : &hiders_[slot % group_size() - 1];
  }
  const Hider* hider_of(std::size_t number) const { return hider_in(slots_[number]); }

  Study::Changes changes(std::size_t slot) const {
    return [this, slot](const std::string& key) {
      return study().repeats_runs || changes_agent(key, hider_in(slot));
    };
  }
  std::size_t first_alike(std::size_t slot) const {
    const std::size_t size = point_size();
    return study().first_alike(slot / size, changes(slot)) * size + slot % size;
  }
  std::size_t a_of(std::size_t number) const {
    const std::size_t slot = first_alike(slots_[number] - slots_[number] % group_size());
    return std::ranges::lower_bound(slots_, slot) - slots_.begin();
  }

  IdentityRun decode(std::size_t number) const {
    const std::size_t group = slots_[number] / group_size();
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
  std::vector<std::size_t> slots_;  // By run.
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
