// The policy that ends an episode soonest is the best one where every step costs the same, and is
// made without the reward. In a world that was drawn with care it may fit the reward all the same,
// since obstacles tend to lie off the way.
#pragma once

#include "irl/bellman_fit.h"
#include "irl/decoys.h"

namespace tacit {

// How a choice is made between ways that are equally short.
enum class TieBreak { kByState, kSameEverywhere };

// It refers to the decoys, and never reads the MDP's rewards.
class ShortestWay {
 public:
  ShortestWay(const Mdp& mdp, const Decoys& decoys, const SeenPolicy& seen);

  // Whether the policy's likeliest action takes that way, or all but, in 95% of the states where
  // actions differ in length. Never in a world without such states.
  bool is_taken() const { return is_taken_; }
  // Then its grades are dealt anew, and the way in which ties are broken plays no part.
  bool grades_actions() const { return !grades_.empty(); }

  // The policy's probabilities, dealt anew among the actions that are as short as those that it
  // takes. Only its choice among those can show the reward. A policy that grades its actions, as a
  // softmax does, keeps the grades that length and habit explain, and has the rest dealt anew.
  std::vector<double> with_other_ties(TieBreak tie_break, int draw) const;

  // Whether rewards that Q-values imply only follow the distance to an ending, as those of a step
  // cost do if they were made with another discount.
  bool explains(const ImpliedRewards& implied) const;

 private:
  // A state's row of one action, with its log-probability in two parts.
  struct Grade {
    int row;
    double gain;  // Of the step cost's Q-value over the state's mean.
    double explained, rest;
  };

  void fit_grades(const Mdp& mdp, const SeenPolicy& seen);
  std::vector<double> with_other_grades(const Stream& stream) const;

  const Decoys& decoys_;
  std::vector<double> q_values_;  // Where every step costs 1.
  std::vector<double> probabilities_;
  std::vector<std::vector<int>> ties_;  // For each state that has a choice, those actions' rows.
  std::vector<Grade> grades_;           // By rising gain. Empty unless the policy grades.
  bool is_taken_ = false;
};

}  // namespace tacit
