#include "host/eavesdrop/judge.h"

#include <algorithm>
#include <climits>
#include <map>

#include "core/key.h"
#include "host/eavesdrop/drift.h"
#include "host/eavesdrop/summaries.h"
#include "privacy/auc.h"
#include "privacy/boosted_trees.h"
#include "privacy/rank_regression.h"
#include "privacy/score_blend.h"

namespace tacit {
namespace {

enum Candidate { kStepNet, kTrees, kRegression, kCandidates };
constexpr std::array<const char*, kCandidates + 1> kCandidateNames = {
    "net on steps", "boosted trees", "ridge regression", "blend"};

// The most that a sample of one file in one fold holds, and the most trees.
struct Effort {
  std::size_t windows, summary_numbers, readings;
  int trees;
};
constexpr Effort kEffortOnEpisodes = {1024, 1U << 20U, SIZE_MAX, 150};
// There are many lengths, and no verdict rests on them.
constexpr Effort kEffortOnWindows = {1024, 1U << 17U, 1U << 18U, 50};
constexpr std::size_t kLeastSampledWindows = 64;

using TeacherList = std::vector<std::size_t>;

// The classifiers that see summaries.
struct SummaryModels {
  BinnedExamples examples;
  BoostedTrees trees;
  RankRegression regression{examples};

  SummaryModels(BinnedExamples given, int most_trees, Key key)
      : examples(std::move(given)),
        trees(examples, std::min(most_trees, 20 + static_cast<int>(examples.size()) / 4), key) {}
};

Samples by_unit(const std::array<Windows, 2>& windows, const SideScores& scores) {
  Samples samples;
  for (const int side : {0, 1}) {
    for (std::size_t i = 0; i < windows[side].size(); ++i) {
      if (i == 0 || windows[side][i].unit != windows[side][i - 1].unit)
        samples[side].emplace_back();
      samples[side].back().push_back(scores[side][i]);
    }
  }
  return samples;
}

// Some windows of one file in one fold, and their summaries.
struct WindowSample {
  Windows windows;
  std::vector<double> summaries;
};

// The classifiers' scores on windows of one length.
class Contest {
 public:
  Contest(const Comparison& comparison, const Deal& folds, const StepScores& step_scores,
          int length, Key key)
      : folds_(folds),
        step_scores_(step_scores),
        length_(length),
        effort_(length == kWholeEpisodes ? kEffortOnEpisodes : kEffortOnWindows),
        summaries_(comparison, length),
        key_(key) {
    const std::size_t fitting =
        std::min(effort_.summary_numbers / summaries_.size(),
                 effort_.readings / comparison.variables() / std::max(length, 1));
    const std::size_t limit = std::clamp(fitting, kLeastSampledWindows, effort_.windows);
    for (const Fold& fold : folds) {
      auto& samples = samples_.emplace_back();
      for (const int side : {0, 1}) {
        samples[side].windows = windows_of(fold.units[side], length, limit);
        for (const Window& window : samples[side].windows)
          summaries_.append(side, window, samples[side].summaries);
      }
    }
  }

  // Of a fold's sample, by classifiers that trained on its teachers.
  RivalScores audition(std::size_t fold) {
    const SummaryModels& models = trained_on(folds_[fold].teachers);
    RivalScores rivals(kCandidates);
    for (const int side : {0, 1}) score(models, side, samples_[fold][side], rivals);
    return rivals;
  }

  // A fold's scores by the chosen classifier. Whole episodes are all scored, and once the choice
  // is made, every other fold can teach for them.
  Samples test(std::size_t fold, const ScoreBlend& choice) {
    const bool is_whole = length_ == kWholeEpisodes;
    const SummaryModels& models = trained_on(is_whole ? all_but(fold) : folds_[fold].teachers);
    RivalScores rivals(kCandidates);
    std::array<Windows, 2> tested;
    for (const int side : {0, 1}) {
      const WindowSample& sample = samples_[fold][side];
      tested[side] =
          is_whole ? windows_of(folds_[fold].units[side], length_, SIZE_MAX) : sample.windows;
      if (tested[side].size() == sample.windows.size()) {
        score(models, side, sample, rivals);
        continue;
      }
      for (const Window& window : tested[side]) {
        WindowSample alone{{window}, {}};
        summaries_.append(side, window, alone.summaries);
        score(models, side, alone, rivals);
      }
    }
    return by_unit(tested, choice.apply(rivals));
  }

 private:
  TeacherList all_but(std::size_t fold) const {
    TeacherList others;
    for (std::size_t other = 0; other < folds_.size(); ++other) {
      if (other != fold) others.push_back(other);
    }
    return others;
  }

  void score(const SummaryModels& models, int side, const WindowSample& sample,
             RivalScores& rivals) const {
    std::vector<std::uint8_t> placed;
    std::span<const double> rest = sample.summaries;
    for (const Window& window : sample.windows) {
      models.examples.place(rest.first(summaries_.size()), placed);
      rest = rest.subspan(summaries_.size());
      double steps = 0;
      for (const std::size_t row : window.rows()) steps += step_scores_[side][row];
      rivals[kStepNet][side].push_back(static_cast<float>(steps / window.length));
      rivals[kTrees][side].push_back(static_cast<float>(models.trees.score(placed)));
      rivals[kRegression][side].push_back(static_cast<float>(models.regression.score(placed)));
    }
  }

  const SummaryModels& trained_on(const TeacherList& teachers) {
    if (const auto found = models_.find(teachers); found != models_.end()) return found->second;
    std::array<std::vector<double>, 2> classes;
    for (const int side : {0, 1}) {
      for (const std::size_t teacher : teachers) {
        const std::vector<double>& own = samples_[teacher][side].summaries;
        classes[side].insert(classes[side].end(), own.begin(), own.end());
      }
    }
    return models_
        .try_emplace(teachers, BinnedExamples(classes, summaries_.size()), effort_.trees, key_)
        .first->second;
  }

  const Deal& folds_;
  const StepScores& step_scores_;
  int length_;
  Effort effort_;
  Summaries summaries_;
  Key key_;
  std::vector<std::array<WindowSample, 2>> samples_;  // By fold.
  std::map<TeacherList, SummaryModels> models_;
};

}  // namespace

Judge::Judge(const Comparison& comparison, std::int64_t seed, Backend& backend,
             const OnProgress& check)
    : key_(key_of(seed)), steady_(without_drift(comparison)) {
  const auto add_round = [&](const Comparison& seen, Deal folds) {
    StepScores scores = score_steps(seen, folds, key_, backend, check);
    rounds_.push_back({&seen, std::move(folds), std::move(scores)});
  };
  const std::optional<Deal> turns = deal_in_turns(comparison);
  add_round(comparison, turns ? *turns : deal_apart(comparison, key_));
  const Comparison& strict = steady_ ? *steady_ : comparison;
  if (turns || steady_) add_round(strict, deal_apart(strict, key_));
}

int Judge::longest_window() const {
  std::size_t shared = INT_MAX;
  for (const Round& round : rounds_) {
    for (const Fold& fold : round.folds) {
      for (const std::vector<Unit>& units : fold.units) {
        std::size_t longest = 0;
        for (const Unit& unit : units) {
          for (const auto* episode : unit) longest = std::max(longest, episode->transitions.size());
        }
        shared = std::min(shared, longest);
      }
    }
  }
  return static_cast<int>(shared);
}

Judgement Judge::judge(int length) const {
  Judgement judgement = judge_round(rounds_.front(), length);
  if (rounds_.size() == 1) return judgement;
  Auc& auc = judgement.auc;
  const Auc strict = judge_round(rounds_.back(), length).auc;
  judgement.may_be_drift = auc.low > 0.5 && strict.low <= 0.5;
  auc.low = std::min(auc.low, strict.low);
  auc.high = std::max(auc.high, strict.high);
  return judgement;
}

Judgement Judge::judge_round(const Round& round, int length) const {
  const Deal& folds = round.folds;
  Contest contest(*round.comparison, folds, round.step_scores, length, key_);
  std::vector<Samples> samples;
  std::array<int, kCandidateNames.size()> wins{};
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    const ScoreBlend choice(contest.audition(folds[fold].chooser));
    ++wins[choice.sole_rival().value_or(kCandidates)];
    samples.push_back(contest.test(fold, choice));
  }
  // A stretch is twice as long as its run's memory.
  return {cross_validated_auc(samples, round.comparison->is_chained() ? 2 : 1),
          kCandidateNames[wins.rend() - std::max_element(wins.rbegin(), wins.rend()) - 1]};
}

}  // namespace tacit
