// An eavesdropper who knows no policy. Several classifiers learn to tell two files apart, and each
// fold is scored by the one that did best on another fold.
#pragma once

#include "host/eavesdrop/step_net.h"
#include "host/eavesdrop/windows.h"
#include "tacit/eavesdrop.h"

namespace tacit {

// Long runs are judged twice. The AUC is that of an eavesdropper who has seen other weeks of the
// same runs. Its interval also spans that of a strict round: on unseen quarters, without what
// drifts.
struct Judgement {
  Auc auc;
  std::string classifier;     // The one that most folds chose.
  bool may_be_drift = false;  // The first round tells the runs apart, and the strict one does not.
};

class Judge {
 public:
  // Trains the net. The comparison must outlive the judge.
  Judge(const Comparison& comparison, std::int64_t seed, Backend& backend, const OnProgress& check);
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  // The longest that every fold holds, in both files.
  int longest_window() const;

  // Of windows up to that length, or of kWholeEpisodes. Safe on any thread. Stops as its StopScope
  // asks.
  Judgement judge(int length) const;

 private:
  struct Round {
    const Comparison* comparison;
    Deal folds;
    StepScores step_scores;
  };

  Judgement judge_round(const Round& round, int length) const;

  Key key_;
  std::optional<Comparison> steady_;
  std::vector<Round> rounds_;
};

}  // namespace tacit
