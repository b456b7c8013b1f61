// Decoys are rewards that could have been the true one: the same values, dealt to other places.
// Endings are public, so values move among endings, and among the rest, but not between the two.
// Where the weights of named parts have ranges, a decoy has weights from those instead.
#pragma once

#include <optional>

#include "core/random.h"
#include "envs/finite/mdp.h"
#include "irl/attack.h"

namespace tacit {

// All of a world's states and actions, in an order that the draws follow.
struct WorldOrder {
  std::vector<int> states, actions;
};

// It refers to the MDP, and reads the reward from its transitions. So a map and its MDP file have
// the same decoys.
class Decoys {
 public:
  Decoys(const Mdp& mdp, WorldOrder order, Key key, std::optional<WeightRanges> ranges = {});

  const WorldOrder& order() const { return order_; }
  Key key() const { return key_; }
  bool draws_weights() const { return ranges_.has_value(); }

  // Per state where the reward depends only on the state that is entered.
  RewardForm form() const { return form_; }
  // What each of a reward's numbers is for: a state, or state * actions + action.
  const std::vector<int>& entries() const { return entries_; }
  const std::vector<double>& truth() const { return truth_; }
  // How many different rewards there are to deal, the true one included. It may be infinite.
  double arrangements() const;

  // One at random, which may be the truth again.
  std::vector<double> drawn(int draw) const;
  // Each arrangement once, for an index below arrangements(). The truth is number 0.
  std::vector<double> listed(int index) const;

  // The expected reward of each state and action.
  std::vector<double> table(std::span<const double> reward) const;
  std::vector<double> from_recovery(const Recovery& recovery) const;

 private:
  // Entries that trade values, from `begin` to `end`.
  struct Pool {
    std::size_t begin, end;
    double arrangements;
  };

  const Mdp& mdp_;
  WorldOrder order_;
  Key key_;
  std::optional<WeightRanges> ranges_;
  RewardForm form_;
  std::vector<int> entries_;
  std::vector<double> truth_;
  std::vector<Pool> pools_;
};

}  // namespace tacit
