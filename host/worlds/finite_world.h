// A lake or a user's MDP, with all that is known about it exactly. Every run on it shares it.
#pragma once

#include <tuple>

#include "core/memo.h"
#include "envs/finite/centred_rewards.h"
#include "envs/finite/mdp_rows.h"
#include "envs/finite/mdp_tables.h"
#include "envs/finite/planning.h"
#include "host/worlds/world_source.h"
#include "irl/distances.h"

namespace tacit {

// Of a policy, exactly.
struct Utility {
  double expected_return, normalized_return, optimal_actions;
};

struct FiniteWorld {
  // Throws InputError where no policy is the best.
  FiniteWorld(const WorldSource& source, const WorldRules& rules);
  // The same dynamics with another reward, in the form of `rewards`.
  FiniteWorld(const FiniteWorld& original, const std::vector<double>& rewards);

  WorldSource source;
  Names names;
  Mdp mdp;
  RewardSpace space;  // Per state for a map, and per action for an MDP file.
  std::vector<double> rewards;
  std::vector<double> weights;  // Of the reward's named parts.
  RewardParts parts;
  RewardForm paid_per = mdp.reward_form();
  PackedMdp packed{mdp};
  MdpRows rows{mdp};
  Key key = hash_contents(mdp);
  Plan optimum = value_iteration(mdp);
  double optimal_return = start_value(mdp, optimum.values);
  double random_return = start_value(mdp, evaluate_uniform_policy(mdp));

  // What a user should know before trusting a result in it.
  std::vector<std::string> warnings() const;

  Utility utility(const Policy& policy, double tolerance) const;
  // Of a policy that may be stochastic.
  double return_of(const SeenPolicy& seen) const;
  // 0 for random play and 1 for the optimum. Undefined where those are the same.
  double normalized(double achieved) const;

  // How far the table of expected rewards can move, in L2, when `rewards` moves by 1.
  double reward_gain() const;

  // Null unless a constant hides the rest of the reward. It lasts as long as the world.
  const CentredRewards* centred() const;

  // Equal policies are attacked once.
  std::shared_ptr<const Recovery> recover(const Attack& attack, const AttackOptions& options,
                                          SeenPolicy seen) const;

  // The attack's scores where what it sees says nothing of the reward; see irl/baseline.h.
  enum class Null { kShuffledReward, kRandomPolicy };
  std::vector<Distances> null_scores(Null null, const Attack& attack, const AttackOptions& options,
                                     const std::vector<double>& visits, int count,
                                     const Context& context) const;

  // Of the transitions, rewards and starts, and not of any name.
  static Key hash_contents(const Mdp& mdp);

 private:
  mutable Memo<int, double> gain_{1};
  mutable Memo<int, std::optional<CentredRewards>> centred_{1};
  mutable Memo<std::tuple<std::string_view, AttackOptions, SeenPolicy>, Recovery> recoveries_{
      std::size_t{1} + (1U << 15U) / mdp.states()};
  mutable Memo<std::tuple<Null, std::string_view, AttackOptions, int>, Distances> scores_{4096};
};

}  // namespace tacit
