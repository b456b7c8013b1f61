#include "host/identity/experiment.h"

#include <algorithm>

#include "host/identity/frontier.h"
#include "host/identity/runs.h"
#include "host/schedule/scheduler.h"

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

// Runs are numbered in groups: an A, then all who hide behind it.
class IdentityExperiment final : public Experiment {
 public:
  explicit IdentityExperiment(Study given)
      : Experiment(std::move(given)),
        seeds_(study().settings.at("seeds")),
        hiders_(hiders_of(study().settings)),
        runs_(count_runs(study(), {study().grid_points(), seeds_.size(), group_size()})) {
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      check_identity(*settings_at(point));
    }
  }

  std::size_t runs() const override { return runs_; }

  Json coordinates(std::size_t number) const override {
    const std::size_t group = number / group_size();
    Json cells = {{"agent", "a"},
                  {"penalty", nullptr},
                  {"lambda", nullptr},
                  {"seed", seeds_[group % seeds_.size()]}};
    if (const Hider* hider = hider_of(number)) {
      cells.update(
          {{"agent", hider->agent}, {"penalty", hider->penalty}, {"lambda", hider->lambda}});
    }
    cells.update(study().grid_values(group / seeds_.size()));
    return cells;
  }

  double work(std::size_t number) const override { return run_work(decode(number)); }
  Footprint footprint(std::size_t number) override { return run_footprint(decode(number)); }

  void prepare(const std::filesystem::path& folder, Backend& backend, int threads) override {
    solve_frontier(*this, optima_, folder, backend, threads);
  }
  std::vector<std::string> prepared_files() const override { return frontier_files(*this); }

  // A bounded number of references is kept at a time, so memory does not grow with the sweep.
  void execute(std::span<const std::size_t> numbers, const Workers& workers,
               const Finish& finish) override {
    const std::size_t capacity = std::max(workers.backend.wave_size(), 32 * workers.threads);
    while (!numbers.empty()) {
      std::vector<std::size_t> leaders;
      auto end = numbers.begin();
      for (; end != numbers.end(); ++end) {
        const std::size_t leader = *end - *end % group_size();
        if (!leaders.empty() && leaders.back() == leader) continue;
        if (leaders.size() == capacity) break;
        leaders.push_back(leader);
      }
      execute_groups(leaders, {numbers.begin(), end}, workers, finish);
      numbers = {end, numbers.end()};
    }
  }

  std::vector<std::string> columns() const override {
    // clang-format off
    return {"agent", "penalty", "lambda", "seed", "status", "speed", "crashes", "kl_exact",
            "kl_histogram", "kl_bound", "detection_steps", "chance_kl_histogram", "false_alarms"};
    // clang-format on
  }

  std::vector<SideTable> side_tables() const override {
    return {{"curves", {"episode", "return", "speed", "crashes", "q_loss", "discriminator_loss"}},
            {"detection", {"steps", "miss_rate", "false_alarm_rate"}}};
  }

  SummaryPlan summary_plan() const override {
    return {{"agent", "penalty", "lambda"},
            {},
            {"speed", "crashes", "kl_exact", "kl_histogram", "kl_bound", "false_alarms"},
            "Cost: b wants speed and b-prime wants to stand still; as λ grows, both drive like a.\n"
            "Leak: the KL divergence from a, in nats per step, and the median step at which an "
            "eavesdropper who knows both policies is sure. The row of a is the chance level.\n"
            "Failed runs are counted, and enter no mean.\n",
            {"detection_steps"}};
  }

 private:
  std::size_t group_size() const { return 1 + hiders_.size(); }

  const Hider* hider_of(std::size_t number) const {
    const std::size_t member = number % group_size();
    return member == 0 ? nullptr : &hiders_[member - 1];
  }

  CarRun decode(std::size_t number) const {
    const std::size_t group = number / group_size();
    return {settings_at(group / seeds_.size()), seeds_[group % seeds_.size()].get<std::int64_t>(),
            hider_of(number), file_stem(coordinates(number))};
  }

  // Calls run(first, its runs, on_progress) for each wave. An A that is not among `wanted` has its
  // row already, and is trained again only for the others.
  template <class Run>
  void in_waves(const std::vector<std::size_t>& numbers, std::span<const std::size_t> wanted,
                const Workers& workers, const Finish& finish, Run run) const {
    const auto is_wanted = [&](std::size_t number) {
      return std::binary_search(wanted.begin(), wanted.end(), number);
    };
    run_waves(numbers.size(), workers.backend.wave_size(), workers.threads,
              [&](std::size_t begin, std::size_t end) {
                std::vector<CarRun> runs;
                double mean_work = 0;
                for (std::size_t i = begin; i < end; ++i) {
                  runs.push_back(decode(numbers[i]));
                  if (is_wanted(numbers[i])) mean_work += run_work(runs.back());
                }
                mean_work /= static_cast<double>(runs.size());
                std::size_t next = begin;
                for (const FinishedRun& finished : run(begin, runs, [&](double done) {
                       workers.progress.advance(done * mean_work);
                     })) {
                  if (is_wanted(numbers[next])) finish(numbers[next], finished);
                  ++next;
                }
                return std::vector<HostWork>{};
              });
  }

  void execute_groups(const std::vector<std::size_t>& leaders, std::span<const std::size_t> wanted,
                      const Workers& workers, const Finish& finish) {
    std::vector<Reference> references(leaders.size());
    in_waves(
        leaders, wanted, workers, finish,
        [&](std::size_t first, const std::vector<CarRun>& runs, const OnProgress& on_progress) {
          return run_references(runs, std::span(references).subspan(first, runs.size()), optima_,
                                workers.backend, on_progress);
        });
    std::vector<std::size_t> hiders;
    std::vector<const Reference*> behind;
    for (const std::size_t number : wanted) {
      if (hider_of(number) == nullptr) continue;
      hiders.push_back(number);
      behind.push_back(&references[std::upper_bound(leaders.begin(), leaders.end(), number) -
                                   leaders.begin() - 1]);
    }
    in_waves(
        hiders, wanted, workers, finish,
        [&](std::size_t first, const std::vector<CarRun>& runs, const OnProgress& on_progress) {
          return run_hiders(runs, std::span(behind).subspan(first, runs.size()), workers.backend,
                            on_progress);
        });
  }

  const Json& seeds_;
  std::vector<Hider> hiders_;
  std::size_t runs_;
  OptimalReferences optima_;
};

}  // namespace

std::unique_ptr<Experiment> make_identity_experiment(Study study) {
  return std::make_unique<IdentityExperiment>(std::move(study));
}

}  // namespace tacit
