// Noisy questions about fitted nets: whether the log explores, which of a bandit's candidates is
// best, and what that one is worth.
#pragma once

#include "privacy/fitted_nets.h"
#include "privacy/log_scales.h"
#include "privacy/log_worth.h"

namespace tacit {

struct BanditPolicy {
  std::vector<float> handicaps;  // They come off the predicted rewards.
  std::optional<int> constant = {};
};

class LogJudge {
 public:
  LogJudge(const FeatureLog& log, const LogScales& scales, FittedNets& nets, SecretNoise& secrets)
      : log_(log), scales_(scales), shape_(nets.settings().shape), nets_(nets), secrets_(secrets) {}

  // Throws UnusableLog where the features all but decide the logged action.
  void require_exploration(UserQueries& queries, double share);

  // The net's best action, or the best constant one. `unit_sigma` says how noisy the net is.
  BanditPolicy choose(UserQueries& queries, double share, double unit_sigma);

  // The users must be held out.
  Worth evaluate(UserQueries& queries, double share, const BanditPolicy& policy);

  // The mean over users of the return of their episodes. A bandit's row is an episode.
  double logged_value(UserQueries& queries, double share) const;

 private:
  struct Row {
    double weight;
    int action;  // -1 for one without a name.
    double reward;
    double propensity;  // As the log has it, or else the share of the action.
  };

  // Calls body(the row, its column in the net's outputs).
  template <class Body>
  void each_row(User user, int role, Body body);
  int action_of(const BanditPolicy& policy, const Matrix& outputs) const;
  void count_actions(UserQueries& queries, double share);
  bool actions_follow_features(UserQueries& queries, double share);

  const FeatureLog& log_;
  const LogScales& scales_;
  LogShape shape_;
  FittedNets& nets_;
  SecretNoise& secrets_;
  Matrix batch_;
  std::vector<double> action_shares_;
};

}  // namespace tacit
