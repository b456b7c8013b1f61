// Policies that never saw the reward, to set beside the one in question.
//
// Decoys alone are fair only if the true reward might as well have been any of them. A real one
// often follows public facts: in Taxi two actions mostly cost extra, and do nothing. Any policy
// that avoids those then fits it better than every decoy, even one that was planned on pure noise.
#pragma once

#include "envs/finite/mdp_rows.h"
#include "envs/finite/planning.h"
#include "irl/bellman_fit.h"
#include "irl/decoys.h"
#include "irl/shortest_way.h"

namespace tacit {

enum class Blindness {
  kShuffledStates,  // The policy itself, with its states' rows dealt anew. It keeps its habits.
  kPlannedOnNoise,  // The best one for a random reward. It knows how the world moves.
};

// With Q-values there is one more.
constexpr std::size_t kBlindActionScores = 2;

// It refers to the MDP, the decoys and what was seen. Any number of threads may ask at once.
class BlindPolicies {
 public:
  BlindPolicies(const Mdp& mdp, const Plan& optimum, const Decoys& decoys, const SeenPolicy& seen);

  // How far the policy is on the way from uniform play to the optimum: in its actions, or in its
  // return if that is less.
  double optimality() const { return optimality_; }
  // Roughly the operations of one policy that is planned on noise.
  double work() const;

  // The fit to the true reward. Higher is better.
  std::vector<double> own_scores() const;
  std::vector<double> blind_scores(Blindness blindness, int draw) const;
  std::vector<double> blind_scores(const ShortestWay& way, TieBreak tie_break, int draw) const;

 private:
  // [shown state][action that it has], both in the decoys' order.
  using Table = std::vector<double>;

  std::vector<double> random_rewards(int draw) const;
  Table shown_part(std::span<const double> table) const { return entries_at(table, shown_rows_); }
  // `probabilities` is a whole table. Without Q-values, `implied` is not read.
  std::vector<double> scores(const std::vector<double>& probabilities,
                             const ImpliedRewards& implied) const;
  std::vector<double> planned_probabilities(const std::vector<double>& rewards) const;

  const Mdp& mdp_;
  const Decoys& decoys_;
  const SeenPolicy& seen_;
  MdpRows rows_;
  int sweeps_;
  std::vector<int> shown_, shown_rows_;
  std::vector<int> bounds_{0};  // Of each shown state's part of a Table.
  std::vector<double> probabilities_, finite_q_values_;
  ImpliedRewards implied_;  // Empty without Q-values.
  Table against_random_, against_optimum_;
  double optimality_ = 0;
};

}  // namespace tacit
