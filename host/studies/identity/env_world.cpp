// The identity study in a built-in world or a user's. Agents differ in the world's parameters, or
// agent A is a recording.
#include <algorithm>

#include <fmt/format.h>

#include "core/key.h"
#include "host/studies/control/runs.h"
#include "host/studies/identity/env_eavesdropper.h"
#include "host/studies/identity/env_learner.h"

namespace tacit {
namespace {

// Of A's histories. Those of a recording are held once, and a trained A's once for each seed.
constexpr double kMostRecordedFloats = 1e8;
constexpr double kMostPlayedFloats = 1e6;

bool learns_by_ppo(const Settings& settings, const ControlWorld& world) {
  if (!settings.is("learner", "auto")) return settings.is("learner", "ppo");
  return world.sizes().is_continuous || is_recorded(settings);
}

// A setting that could have no effect is a mistake, unless it only repeats the default.
void refuse_idle_settings(const Settings& settings, bool by_ppo) {
  const Settings defaults(StudyKind::kIdentityInEnv);
  for (const auto& item : settings.all().items()) {
    const std::string& key = item.key();
    if (item.value() == defaults.all().value(key, Json())) continue;
    const bool is_for_dqn = key.starts_with("dqn.") ||
                            (key.starts_with("discriminator.") && key != "discriminator.bound");
    const bool is_for_ppo = key.starts_with("ppo.") || key == "history";
    settings.require(!(by_ppo ? is_for_dqn : is_for_ppo), {key},
                     fmt::format("{} is for learner = \"{}\", and this study's learner is {}", key,
                                 by_ppo ? "dqn" : "ppo", by_ppo ? "ppo" : "dqn"));
    settings.require(!is_recorded(settings) || !key.starts_with("rewards.a."), {key},
                     key + " has no effect, since agent a is a recording");
  }
  settings.require(by_ppo || !is_recorded(settings), {"learner"},
                   "dqn hides behind a's own net; to hide behind a recording, use ppo");
}

// The start of one episode, for the report to draw.
Json sample_of(const ViewEpisodes& seen) {
  constexpr int kMostSteps = 200;
  constexpr int kMostNumbers = 4;
  const ViewEpisode& episode = seen.episodes.front();
  Json sample;
  for (int number = 0; number < std::min(seen.numbers, kMostNumbers); ++number) {
    for (int step = 0; step < std::min(seen.steps(episode), kMostSteps); ++step) {
      sample["number"].push_back(number);
      sample["step"].push_back(step);
      sample["view"].push_back(rounded(seen.after_steps(episode)[step * seen.numbers + number]));
    }
  }
  return sample;
}

class EnvWorld final : public IdentityWorld {
 public:
  EnvWorld(const Study& study, const ControlWorld& world,
           std::optional<RecordedReference> recording)
      : study_(study),
        world_(world),
        recording_(std::move(recording)),
        by_ppo_(learns_by_ppo(study.settings, world)),
        learner_(by_ppo_ ? make_ppo_learner(world) : make_dqn_learner(world)) {}

  StudyTables tables() const override {
    StudyTables tables{
        {"env", "agent", "penalty", "lambda", "seed", "status", "return", "random_return", "auc",
         "auc_low", "auc_high", "chance_auc"},
        {curve_columns()},
        {{"agent", "penalty", "lambda"},
         {},
         {"return", "random_return", "auc", "chance_auc"},
         "Cost: each agent's return under its own parameters, beside that of random play.\n"
         "Leak: auc is the chance that an eavesdropper ranks an episode of the agent above one of "
         "a. Guessing gives 0.5, and chance_auc is what a's own fresh episodes got.\n"
         "Failed runs are counted, and enter no mean.\n"}};
    if (!study_.settings.is("eavesdropper.steps", "auto") || is_on_grid("eavesdropper.steps")) {
      tables.columns.insert(tables.columns.end(), {"stretch_auc", "stretch_auc_low",
                                                   "stretch_auc_high", "chance_stretch_auc"});
      tables.summary.means.emplace_back("stretch_auc");
      tables.summary.legend += "stretch_auc is the same for a stretch of eavesdropper.steps.\n";
    }
    for (const std::string& column : world_.measure_columns()) tables.columns.push_back(column);
    if (is_recorded(study_.settings))
      tables.side_tables.push_back({"views", {"number", "step", "view"}});
    return tables;
  }

  void check(const Settings& settings, std::span<const Hider> hiders) const override {
    for (const char* key : {"learner", "reference", "hold_out.reference"})
      settings.require(!is_on_grid(key), {key}, fmt::format("set {} outside [grid]", key));
    refuse_idle_settings(settings, by_ppo_);
    learner_->check(settings, hiders);
    check_eavesdropper(world_, settings);
    const auto check_agent = [&](const std::string& agent) {
      world_.env(settings, agent);
      const int blocks = world_.held_out_blocks(settings, agent);
      if (blocks == 0 || blocks >= kLeastJudgedBlocks) return;
      throw InputError(
          study_.source,
          fmt::format("the eavesdropper needs {} held-out blocks of each table, and "
                      "one has {}; give more rows, or smaller blocks that still hold an episode",
                      kLeastJudgedBlocks, blocks));
    };
    if (!recording_) check_agent("a");
    for (const Hider& hider : hiders) check_agent(hider.agent);
  }

  double work(const IdentityRun& run) const override {
    constexpr double kWorkOfJudging = 1e10;
    return is_the_recording(run) ? kWorkOfJudging : learner_->cost(run).work;
  }

  Footprint footprint(const IdentityRun& run) const override {
    const LearnerCost cost = is_the_recording(run) ? LearnerCost{} : learner_->cost(run);
    const OverheardFloats floats = most_overheard(world_, *run.settings);
    return {std::max(cost.memory_bytes, 32 * floats.kept),
            (recording_ ? 8000 : 800) + 80.0 * kCurvePoints + 12 * floats.written, cost.weights};
  }

  void train(ControlWave& wave, std::span<IdentityRun> runs) override {
    if (is_the_recording(runs.front()))
      return wave.on_progress((1 - kRecordShare) * static_cast<double>(runs.size()));
    const auto at_random = [&](TableRows rows) {
      return [&, rows](std::size_t i) {
        return random_games(world_, world_.env(*runs[i].settings, runs[i].agent(), rows),
                            runs[i].seed);
      };
    };
    for (ControlOutcome& outcome : wave.outcomes) outcome.box = world_.box();
    wave.play_at_random(at_random({}));
    wave.play_held_out_at_random(at_random(kHeldOutRows), [&](std::size_t i) {
      return world_.held_out_blocks(*runs[i].settings, runs[i].agent()) > 0;
    });
    wave.find_constants(at_random({}), [](std::size_t /*i*/) { return true; });
    learner_->train(wave, runs);
  }

  void play(ControlWave& wave, std::span<IdentityRun> runs) override {
    if (is_the_recording(runs.front())) return;
    wave.play([&](std::size_t i) {
      return learner_->games(runs[i], wave.outcomes[i].policy, kHeldOutRows);
    });
  }

  FinishedRun record(const IdentityRun& run, ControlOutcome& outcome,
                     const Workers& workers) override {
    if (outcome.is_ok() && run.hider == nullptr) fill_in_reference(run, outcome, workers);
    const std::vector<ViewEpisodes> sides =
        outcome.is_ok() ? sides_of(run, outcome, workers) : std::vector<ViewEpisodes>();
    Json row = {{"env", world_.name()}, {"status", outcome.status}};
    if (outcome.is_ok()) row.update(leak_cells(run, sides[0], sides[1], workers));
    notices_.tell(world_, outcome, workers.context);
    FinishedRun finished = is_the_recording(run) ? FinishedRun{{{"rows", Json::array({row})}}}
                                                 : record_of(world_, outcome, row);
    if (!outcome.is_ok()) return finished;
    if (recording_) finished.record["views"] = sample_of(sides[run.hider == nullptr ? 0 : 1]);
    if (const int written = run.settings->integer("results.trajectories"); written > 0) {
      const std::string& stem = run.trajectories;
      if (run.hider == nullptr) finished.files.push_back({stem + ".csv", sides[0].as_csv(written)});
      finished.files.push_back(
          {stem + (run.hider == nullptr ? "-fresh.csv" : ".csv"), sides[1].as_csv(written)});
    }
    return finished;
  }

 private:
  bool is_on_grid(const std::string& key) const {
    return std::ranges::count(study_.grid, key, &GridAxis::name) > 0;
  }
  bool is_the_recording(const IdentityRun& run) const { return recording_ && run.hider == nullptr; }

  void fill_in_reference(const IdentityRun& run, ControlOutcome& outcome, const Workers& workers) {
    Reference& reference = *run.reference;
    const Settings& settings = *run.settings;
    if (recording_) {
      reference.examples = *recorded_examples_.get(
          {settings.integer("history"), settings.real_or("eavesdropper.steps", 0)},
          [&] { return examples_for(recording_->training, settings, kMostRecordedFloats); });
      return;
    }
    reference.plain = outcome.policy;
    reference.mean_steps = outcome.games.steps;
    if (!by_ppo_) return;
    OverheardAgent a{"a", learner_->games(run, reference.plain, {})};
    a.games.settings.key = KeyHasher().add_integer(run.seed).add_text("recorded").key();
    const Overheard played =
        overhear(world_, settings, {&a, 1}, false, reference.mean_steps, workers);
    outcome.check(played.fault, false);
    if (!played.fault)
      reference.examples = examples_for(played.agents[0], settings, kMostPlayedFloats);
  }

  // A's episodes, and then the run's. Those of a recording's own run are its other half.
  std::vector<ViewEpisodes> sides_of(const IdentityRun& run, ControlOutcome& outcome,
                                     const Workers& workers) {
    if (is_the_recording(run)) return {recording_->held_out, recording_->training};
    const Reference& reference = *run.reference;
    std::vector<OverheardAgent> agents;
    if (!recording_) {
      agents.push_back({"a", games_of(world_, {}, reference.plain, key_of(run.seed), 0)});
    }
    agents.push_back({run.agent(), learner_->games(run, outcome.policy, {})});
    Overheard overheard = overhear(world_, *run.settings, agents, true,
                                   std::max(outcome.games.steps, reference.mean_steps), workers);
    outcome.check(overheard.fault, false);
    if (overheard.fault && world_.held_out_blocks(*run.settings, run.agent()) > 0) {
      std::call_once(told_of_blocks_, [&] {
        notify(workers.context,
               "Warning: the eavesdropper's games get one held-out block as their table, so "
               "hold_out must be at least the rows that an episode needs.");
      });
    }
    if (recording_ && outcome.is_ok()) {
      warn_of_lengths(overheard.agents[0], workers.context);
      overheard.agents.insert(overheard.agents.begin(), recording_->held_out);
    }
    return std::move(overheard.agents);
  }

  // A length is evidence, since an agent may decide it. Where the world seems to fix the length, a
  // recording with other lengths is more likely to have been cut wrongly.
  void warn_of_lengths(const ViewEpisodes& played, const Context& context) {
    const int rows = played.rows(played.episodes.front());
    const auto others_in = [&](const ViewEpisodes& seen) {
      return std::ranges::count_if(
          seen.episodes, [&](const ViewEpisode& episode) { return seen.rows(episode) != rows; });
    };
    const auto others = others_in(recording_->held_out);
    if (others == 0 || others_in(played) > 0) return;
    std::call_once(told_of_lengths_, [&] {
      notify(context, fmt::format("Warning: every episode of an agent gave {} rows, and {} of the "
                                  "recording's {} held-out episodes have another length. The "
                                  "eavesdropper takes that as evidence.",
                                  rows, others, recording_->held_out.episodes.size()));
    });
  }

  static Json leak_cells(const IdentityRun& run, const ViewEpisodes& of_a, const ViewEpisodes& own,
                         const Workers& workers) {
    Json cells;
    const auto add = [&](const std::string& column, const std::optional<Auc>& auc, double& chance) {
      if (run.hider == nullptr) chance = auc ? auc->value : NAN;
      if (!auc) return;
      cells.update({{column, auc->value},
                    {column + "_low", auc->low},
                    {column + "_high", auc->high},
                    {"chance_" + column, json_number(chance)}});
    };
    add("auc", judge_episodes(of_a, own, run.seed, workers), run.reference->chance_leak);
    if (const auto steps = static_cast<int>(run.settings->real_or("eavesdropper.steps", 0))) {
      add("stretch_auc",
          judge_episodes(of_a.in_stretches(steps), own.in_stretches(steps), run.seed, workers),
          run.reference->chance_in_stretches);
    }
    return cells;
  }

  const Study& study_;
  const ControlWorld& world_;
  std::optional<RecordedReference> recording_;
  bool by_ppo_;
  std::unique_ptr<EnvLearner> learner_;
  Memo<std::pair<int, double>, std::shared_ptr<const HistoryExamples>> recorded_examples_{16};
  FaultNotices notices_;
  std::once_flag told_of_lengths_, told_of_blocks_;
};

}  // namespace

std::unique_ptr<IdentityWorld> make_env_world(const Study& study, const ControlWorld& world,
                                              std::optional<RecordedReference> recording) {
  return std::make_unique<EnvWorld>(study, world, std::move(recording));
}

}  // namespace tacit
