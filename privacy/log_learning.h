// From a log with features to a policy, for a release and for a study's run alike. The caller fits
// the nets and plans, so that a study can do both on a backend:
//
//   1. LogLearning counts and splits the users, and finds the scales.
//   2. fit_task() is trained, and take_fit() judges the nets. A bandit then has its policy.
//   3. For another log, plan_task() is trained, and take_plan() takes the policy.
#pragma once

#include "kernels/dense/model_ppo.h"
#include "privacy/log_judge.h"
#include "privacy/log_plan.h"
#include "privacy/packed_log.h"

namespace tacit {

// It takes LogScales::features, and has an output for each of LogScales::actions.
struct LogPolicy {
  Mlp net;
  std::vector<float> parameters;
  std::vector<float> log_deviations = {};  // Of a continuous action, in training.
  std::optional<int> constant = {};        // The action that it always takes, if any.
};

// The parts of a model's two tasks that follow from the shape of its log.
void add_model_nets(LogFitSettings& fit, const LogSettings& settings);
ModelPpo::Settings planning_in(const LogFitSettings& fit, const LogSettings& settings);

// Every function may throw UnusableLog.
class LogLearning {
 public:
  // `noise` gives every draw but those of DP-SGD, and must outlive this. Throws std::domain_error.
  LogLearning(const FeatureLog& log, std::vector<User> users, LogSettings settings, double epsilon,
              double delta, SecretNoise& noise);

  const LogPlan& plan() const { return plan_; }
  const LogScales& scales() const { return scales_; }
  double discount() const;

  // The key gives the first weights, and in a kernel all other draws. The task refers to this.
  LogFit::Task fit_task(const PackedLog& packed, Key key) const;
  void take_fit(FittedNets& nets);

  ModelPpo::Task plan_task(FittedNets& nets, Key key) const;
  void take_plan(const ModelPpo::Task& task, std::span<const float> trained);

  const LogPolicy& policy() const { return policy_; }
  const BanditPolicy& bandit_policy() const { return bandit_policy_; }
  const Worth& worth() const { return worth_; }

 private:
  const FeatureLog& log_;
  LogSettings settings_;
  SecretNoise& noise_;
  LogPlan plan_;
  UserQueries training_, held_out_;
  LogScales scales_;
  BanditPolicy bandit_policy_;
  LogPolicy policy_;
  Worth worth_;
};

// Plain behaviour cloning on any of a log's users, with neither a clip nor noise. The task refers
// to `members`.
struct CloningSettings {
  std::vector<int> hidden = {64, 64};
  int steps = 1000;
  double batch = 8;  // Users.
  double rate = 0.005;
};
LogFit::Task cloning_task(const PackedLog& packed, const LogScales& scales,
                          std::span<const User> members, const CloningSettings& settings, Key key);

}  // namespace tacit
