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

// Of one file in one fold. The numbers are those of the summaries.
struct Effort {
  std::size_t training_windows, training_numbers, tested_windows, tested_numbers;
  int trees;
};
constexpr Effort kEffortOnEpisodes = {2048, 1U << 20U, SIZE_MAX, SIZE_MAX, 150};
// There are many lengths, and no verdict rests on them.
constexpr Effort kEffortOnWindows = {512, 1U << 18U, 4096, 1U << 21U, 60};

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

// The classifiers' scores on windows of one length.
class Contest {
 public:
  Contest(const Comparison& comparison, std::span<const Fold> folds, const StepScores& step_scores,
          int length, Key key)
      : folds_(folds),
        step_scores_(step_scores),
        length_(length),
        effort_(length == kWholeEpisodes ? kEffortOnEpisodes : kEffortOnWindows),
        summaries_(comparison, length),
        key_(key) {
    const std::size_t limit =
        std::min(effort_.training_windows, effort_.training_numbers / summaries_.size());
    for (const Fold& fold : folds) {
      auto& lesson = lessons_.emplace_back();
      for (const int side : {0, 1}) {
        for (const Window& window : windows_of(fold.units[side], length, limit))
          summaries_.append(side, window, lesson[side]);
      }
    }
  }

  // Of a fold's tested windows, by classifiers that trained on these others.
  RivalScores scores(std::size_t fold, const TeacherList& teachers) {
    const SummaryModels& models = trained_on(teachers);
    RivalScores rivals(kCandidates);
    std::vector<double> summary;
    std::vector<std::uint8_t> placed;
    for (const int side : {0, 1}) {
      for (const Window& window : tested(fold, side)) {
        summary.clear();
        summaries_.append(side, window, summary);
        models.examples.place(summary, placed);
        double steps = 0;
        for (const std::size_t row : window.rows()) steps += step_scores_[side][row];
        rivals[kStepNet][side].push_back(static_cast<float>(steps / window.length));
        rivals[kTrees][side].push_back(static_cast<float>(models.trees.score(placed)));
        rivals[kRegression][side].push_back(static_cast<float>(models.regression.score(placed)));
      }
    }
    return rivals;
  }

  Samples by_unit(std::size_t fold, const SideScores& scores) const {
    Samples samples;
    for (const int side : {0, 1}) {
      const Windows windows = tested(fold, side);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        if (i == 0 || windows[i].unit != windows[i - 1].unit) samples[side].emplace_back();
        samples[side].back().push_back(scores[side][i]);
      }
    }
    return samples;
  }

 private:
  Windows tested(std::size_t fold, int side) const {
    return windows_of(folds_[fold].units[side], length_,
                      std::min(effort_.tested_windows, effort_.tested_numbers / summaries_.size()));
  }

  const SummaryModels& trained_on(const TeacherList& teachers) {
    if (const auto found = models_.find(teachers); found != models_.end()) return found->second;
    std::array<std::vector<double>, 2> classes;
    for (const int side : {0, 1}) {
      for (const std::size_t teacher : teachers) {
        const std::vector<double>& own = lessons_[teacher][side];
        classes[side].insert(classes[side].end(), own.begin(), own.end());
      }
    }
    return models_
        .try_emplace(teachers, BinnedExamples(classes, summaries_.size()), effort_.trees, key_)
        .first->second;
  }

  std::span<const Fold> folds_;
  const StepScores& step_scores_;
  int length_;
  Effort effort_;
  Summaries summaries_;
  Key key_;
  std::vector<std::array<std::vector<double>, 2>> lessons_;  // Summaries to train on, by fold.
  std::map<TeacherList, SummaryModels> models_;
};

TeacherList all_folds_but(std::size_t fold, std::size_t folds) {
  TeacherList others;
  for (std::size_t other = 0; other < folds; ++other) {
    if (other != fold) others.push_back(other);
  }
  return others;
}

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
  std::vector<RivalScores> auditions;
  for (std::size_t fold = 0; fold < folds.size(); ++fold)
    auditions.push_back(contest.scores(fold, folds[fold].teachers));

  std::vector<Samples> samples;
  std::array<int, kCandidateNames.size()> wins{};
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    const ScoreBlend choice(auditions[folds[fold].chooser]);
    ++wins[choice.sole_rival().value_or(kCandidates)];
    // Once the choice is made, the chooser can teach too.
    const RivalScores rivals = length == kWholeEpisodes
                                   ? contest.scores(fold, all_folds_but(fold, folds.size()))
                                   : auditions[fold];
    samples.push_back(contest.by_unit(fold, choice.apply(rivals)));
  }
  // A stretch is twice as long as its run's memory.
  return {cross_validated_auc(samples, round.comparison->is_chained() ? 2 : 1),
          kCandidateNames[wins.rend() - std::max_element(wins.rbegin(), wins.rend()) - 1]};
}

}  // namespace tacit
