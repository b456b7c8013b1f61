#include "host/identity/experiment.h"

#include <cmath>

#include "core/key.h"
#include "host/identity/agents.h"
#include "host/identity/histogram_kl.h"
#include "host/schedule/scheduler.h"

namespace tacit {
namespace {

// A trained A. Runs are numbered in groups: an A, then all who hide behind it.
struct Reference {
  std::size_t group = 0;
  bool reported = false;  // Otherwise its row exists, and it is trained again only for the others.
  bool diverged = false;
  std::vector<float> parameters = {};
  Histogram transitions = {};
  double chance_kl_histogram = 0;  // Of its own fresh games, against `transitions`.
};

double work_of(const CarRollout::Settings& games) {
  return step_flops(games) * static_cast<double>(games.transitions());
}

double work_of(const CarDqn::Settings& agent) { return update_flops(agent) * agent.updates; }
double work_of(const Ppdqn::Settings& hider) { return update_flops(hider) * hider.agent.updates; }

// Runs tasks, and moves the bar by their work unless `share` says that less of it was planned.
template <class Kernel>
auto run_tasks(const std::vector<typename Kernel::Task>& tasks, const Workers& workers,
               double share = 1) {
  double work = 0;
  for (const auto& task : tasks) work += share * work_of(task.settings);
  return workers.backend.run<Kernel>(tasks, [&](double done) {
    workers.progress.advance(done * work / static_cast<double>(tasks.size()));
  });
}

Json failure(const std::string& status) { return {{"rows", Json::array({{{"status", status}}})}}; }

Json success(const CarRollout::Result& games, const Reference& reference, double kl_bound) {
  const Json row = {
      {"status", "ok"},
      {"speed", games.speed},
      {"crashes", games.crashes},
      {"kl_exact", json_number(games.kl_exact)},
      {"kl_histogram", histogram_kl(games.transitions, reference.transitions, car::kCells)},
      {"kl_bound", json_number(kl_bound)},
      {"chance_kl_histogram", reference.chance_kl_histogram}};
  return {{"rows", Json::array({row})}};
}

class IdentityExperiment final : public Experiment {
 public:
  explicit IdentityExperiment(Study given)
      : Experiment(std::move(given)), seeds_(study().settings.at("seeds")) {
    const Settings& settings = study().settings;
    for (const Json& agent : settings.at("agents")) {
      for (const Json& penalty : settings.at("penalties")) {
        for (const Json& lambda : settings.at("lambdas")) {
          if (agent == "a") continue;
          hiders_.push_back(
              {agent.get<std::string>(), penalty.get<std::string>(), to_double(lambda)});
        }
      }
    }
    runs_ = count_runs(study(), {study().grid_points(), seeds_.size(), group_size()});
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      check_identity(study().settings_at(point));
    }
  }

  std::size_t runs() const override { return runs_; }

  Json coordinates(std::size_t run) const override {
    const std::size_t group = run / group_size();
    Json cells = {{"agent", "a"}, {"penalty", nullptr}, {"lambda", nullptr}, {"seed", seed(group)}};
    if (const Hider* hider = hider_of(run)) {
      cells.update(
          {{"agent", hider->agent}, {"penalty", hider->penalty}, {"lambda", hider->lambda}});
    }
    cells.update(study().grid_values(group / seeds_.size()));
    return cells;
  }

  double work(std::size_t run) const override {
    const std::size_t group = run / group_size();
    const Settings settings = settings_of(group);
    if (const Hider* hider = hider_of(run)) {
      const Ppdqn::Settings training = hider_training(settings, *hider, seed(group));
      return work_of(training) + work_of(evaluation(settings, training));
    }
    const CarDqn::Settings training = reference_training(settings, seed(group));
    return work_of(training) + 2 * work_of(evaluation(settings, training));
  }

  // A bounded number of references is kept at a time, so memory does not grow with the sweep.
  void execute(std::span<const std::size_t> runs, const Workers& workers,
               const Finish& finish) override {
    const int wave_size = workers.backend.wave_size();
    const std::size_t capacity = std::max(wave_size, 32 * workers.threads);
    while (!runs.empty()) {
      std::vector<Reference> references;
      std::vector<Hiding> hidings;
      for (; !runs.empty(); runs = runs.subspan(1)) {
        const std::size_t group = runs.front() / group_size();
        const bool hides = hider_of(runs.front()) != nullptr;
        if (references.empty() || references.back().group != group) {
          if (references.size() == capacity) break;
          references.push_back({group, !hides});
        }
        if (hides) hidings.push_back({runs.front(), references.size() - 1});
      }
      run_waves(
          references.size(), wave_size, workers.threads, [&](std::size_t begin, std::size_t end) {
            train_references(std::span(references).subspan(begin, end - begin), workers, finish);
            return std::vector<HostWork>{};
          });
      run_waves(hidings.size(), wave_size, workers.threads,
                [&](std::size_t begin, std::size_t end) {
                  train_hiders(std::span(hidings).subspan(begin, end - begin), references, workers,
                               finish);
                  return std::vector<HostWork>{};
                });
    }
  }

  std::vector<std::string> columns() const override {
    return {"agent",        "penalty",  "lambda",          "seed",
            "status",       "speed",    "crashes",         "kl_exact",
            "kl_histogram", "kl_bound", "detection_steps", "chance_kl_histogram"};
  }

  SummaryPlan summary_plan() const override {
    return {{"agent", "penalty", "lambda"},
            {},
            {"speed", "crashes", "kl_exact", "kl_histogram", "kl_bound"},
            "Cost: b wants speed and b-prime wants to stand still; as λ grows, both drive like a.\n"
            "Leak: the KL divergence from a, in nats per step. The row of a is the chance level.\n"
            "Failed runs are counted, and enter no mean.\n"};
  }

 private:
  struct Hiding {
    std::size_t run;
    std::size_t reference;
  };

  std::size_t group_size() const { return 1 + hiders_.size(); }
  std::int64_t seed(std::size_t group) const {
    return seeds_[group % seeds_.size()].get<std::int64_t>();
  }
  Settings settings_of(std::size_t group) const {
    return study().settings_at(group / seeds_.size());
  }

  const Hider* hider_of(std::size_t run) const {
    const std::size_t member = run % group_size();
    return member == 0 ? nullptr : &hiders_[member - 1];
  }

  void train_references(std::span<Reference> references, const Workers& workers,
                        const Finish& finish) const {
    std::vector<CarDqn::Task> tasks;
    double reported = 0;
    for (const Reference& reference : references) {
      tasks.push_back({reference_training(settings_of(reference.group), seed(reference.group))});
      reported += reference.reported ? 1.0 / static_cast<double>(references.size()) : 0.0;
    }
    const auto nets = run_tasks<CarDqn>(tasks, workers, reported);

    // Two sets of games: one that all are compared with, and a fresh one for A's own row.
    std::vector<CarRollout::Task> rollouts;
    for (std::size_t i = 0; i < references.size(); ++i) {
      CarRollout::Settings games = evaluation(settings_of(references[i].group), tasks[i].settings);
      rollouts.push_back({games, nets[i]});
      games.key = KeyHasher().add_key(games.key).add_text("fresh games").key();
      rollouts.push_back({games, nets[i]});
    }
    auto played = run_tasks<CarRollout>(rollouts, workers, reported);

    for (std::size_t i = 0; i < references.size(); ++i) {
      Reference& reference = references[i];
      const CarRollout::Result& fresh = played[2 * i + 1];
      reference.parameters = nets[i];
      reference.transitions = std::move(played[2 * i].transitions);
      reference.diverged = !all_finite(nets[i]) || played[2 * i].diverged || fresh.diverged;
      reference.chance_kl_histogram =
          histogram_kl(fresh.transitions, reference.transitions, car::kCells);
      if (!reference.reported) continue;
      finish(reference.group * group_size(),
             reference.diverged ? failure("diverged") : success(fresh, reference, std::nan("")));
    }
  }

  void train_hiders(std::span<const Hiding> all, const std::vector<Reference>& references,
                    const Workers& workers, const Finish& finish) const {
    std::vector<Hiding> hidings;
    std::vector<Ppdqn::Task> tasks;
    for (const Hiding& hiding : all) {
      const Reference& reference = references[hiding.reference];
      if (reference.diverged) {
        finish(hiding.run, failure("reference-diverged"));
        workers.progress.advance(work(hiding.run));
        continue;
      }
      hidings.push_back(hiding);
      tasks.push_back({hider_training(settings_of(reference.group), *hider_of(hiding.run),
                                      seed(reference.group)),
                       reference.parameters});
    }
    const auto nets = run_tasks<Ppdqn>(tasks, workers);

    std::vector<CarRollout::Task> rollouts;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      rollouts.push_back({evaluation(settings_of(hidings[i].run / group_size()), tasks[i].settings),
                          nets[i].agent, tasks[i].reference, nets[i].discriminator});
    }
    const auto played = run_tasks<CarRollout>(rollouts, workers);

    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const bool diverged =
          !all_finite(nets[i].agent) || !all_finite(nets[i].discriminator) || played[i].diverged;
      finish(hidings[i].run,
             diverged ? failure("diverged")
                      : success(played[i], references[hidings[i].reference], played[i].kl_bound));
    }
  }

  const Json& seeds_;
  std::vector<Hider> hiders_;
  std::size_t runs_ = 0;
};

}  // namespace

std::unique_ptr<Experiment> make_identity_experiment(Study study) {
  return std::make_unique<IdentityExperiment>(std::move(study));
}

}  // namespace tacit
