// The commands, apart from how their flags are parsed. Each makes a request of the library, and
// prints its result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tacit/account.h"
#include "tacit/sweep.h"

namespace tacit {

// Numbers that are settings too stay text here, so that the table of settings checks them.
using Given = std::optional<std::string>;

struct ComputeFlags {
  std::string backend = "auto";
  int threads = 0;  // 0 uses every core.
  bool json = false;
  std::string precision = "fp32";
  std::string encoding = {};
};

struct WorldFlags {
  Given map;
  Given mdp = {}, wind = {}, rewards = {}, discount = {};
  std::vector<std::string> overrides = {}, weights = {}, renames = {};
};

struct PrivacyFlags {
  Given epsilon, delta, sensitivity;
};

struct SweepFlags {
  ComputeFlags compute;
  std::string study, out;
  std::vector<std::string> overrides, weights, renames;
  Given shard;
  bool dry_run = false;
  bool mix_builds = false;
  bool force = false;
};

struct ReportFlags {
  std::vector<std::string> folders, renames;
  Given out, x, y, by, compare;
  std::string average = "mean", encoding;
  bool json = false;
};

struct MergeFlags {
  MergeRequest request;
  bool json = false;
};

struct TrainFlags {
  ComputeFlags compute;
  WorldFlags world;
  PrivacyFlags privacy;
  std::string method;
  Given env, out, q_values, seed;
};

struct PolicyFlags {
  Given policy, logits, q_values, trajectories;
};

struct CheckFlags {
  ComputeFlags compute;
  WorldFlags world;
  PolicyFlags policy;
  int decoys = 999;
  std::vector<std::string> attacks, ranges;
  Given out;
};

struct AttackFlags {
  ComputeFlags compute;
  WorldFlags world;
  PolicyFlags policy;
  Given attack, l1_weight, shuffles;
  bool force = false;
};

struct AuditFlags {
  ComputeFlags compute;
  WorldFlags world;
  PrivacyFlags privacy;
  Given method, write_pair;
  std::vector<std::string> policies;
  int trials = 1000;
  double noise_scale = 1;
  std::optional<double> distance;
  bool magnify = false;
  bool gaussian = false;
  std::string seed = "0";
};

struct ReleaseFlags {
  ComputeFlags compute;
  WorldFlags world;
  PrivacyFlags privacy;
  Given out, logs, user, reward_step;
  std::vector<std::string> protect;
  bool preview = false;
};

struct HideFlags {
  ComputeFlags compute;
  WorldFlags world;
  std::string reference;
  std::optional<double> lambda, budget;
  std::vector<int> steps;
  Given out;
};

struct EavesdropFlags {
  ComputeFlags compute;
  std::string reference, observed;
  std::vector<std::string> columns, renames;
  Given group;
  std::optional<double> period;
  std::string seed = "0";
};

struct AccountFlags {
  AccountRequest request;
  bool json = false;
};

struct InfoFlags {
  bool settings = false;
  bool json = false;
};

void run_sweep_command(const SweepFlags& flags);
void run_demo_command(const SweepFlags& flags);
void run_report_command(const ReportFlags& flags);
void run_merge_command(const MergeFlags& flags);
void run_train_command(const TrainFlags& flags);
void run_check_command(const CheckFlags& flags);
void run_attack_command(const AttackFlags& flags);
void run_audit_command(const AuditFlags& flags);
void run_release_command(const ReleaseFlags& flags);
void run_hide_command(const HideFlags& flags);
void run_eavesdrop_command(const EavesdropFlags& flags);
void run_account_command(const AccountFlags& flags);
void run_info_command(const InfoFlags& flags);

}  // namespace tacit
