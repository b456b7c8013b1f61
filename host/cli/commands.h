// The commands, apart from how their flags are parsed. Each returns its exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tacit {

// Numbers that are settings too stay text here, so that the table of settings checks them.
using Given = std::optional<std::string>;

struct ComputeFlags {
  std::string backend = "auto";
  int threads = 0;  // 0 uses every core.
  bool json = false;
  std::string precision = "fp32";
};

struct WorldFlags {
  Given map;
  Given mdp = {}, wind = {}, rewards = {}, discount = {};
  std::vector<std::string> overrides = {};
};

struct PrivacyFlags {
  Given epsilon, delta, sensitivity;
};

struct SweepFlags {
  ComputeFlags compute;
  std::string study, out;
  std::vector<std::string> overrides;
  Given shard;
  bool dry_run = false;
};

struct ReportFlags {
  std::vector<std::string> folders;
  Given out, x, y, by, compare;
  std::string average = "mean";
  bool json = false;
};

struct MergeFlags {
  std::vector<std::string> shards;
  std::string out;
  bool json = false;
};

struct TrainFlags {
  ComputeFlags compute;
  WorldFlags world;
  PrivacyFlags privacy;
  std::string method;
  Given out, q_values;
  std::string seed = "0";
};

struct AttackFlags {
  ComputeFlags compute;
  WorldFlags world;
  Given policy, q_values, attack, l1_weight, shuffles;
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
  std::string seed = "0";
};

struct ReleaseFlags {
  ComputeFlags compute;
  WorldFlags world;
  PrivacyFlags privacy;
  std::string out;
};

struct EavesdropFlags {
  ComputeFlags compute;
  std::string reference, observed;
  std::string seed = "0";
};

struct AccountFlags {
  double sample_rate = 0;
  std::int64_t steps = 0;
  double delta = 1e-5;
  std::optional<double> sigma, epsilon;
  std::string accountant = "rdp";
  bool json = false;
};

struct InfoFlags {
  bool settings = false;
  bool json = false;
};

int run_sweep_command(const SweepFlags& flags);
int run_demo_command(const SweepFlags& flags);
int run_report_command(const ReportFlags& flags);
int run_merge_command(const MergeFlags& flags);
int run_train_command(const TrainFlags& flags);
int run_attack_command(const AttackFlags& flags);
int run_audit_command(const AuditFlags& flags);
int run_release_command(const ReleaseFlags& flags);
int run_eavesdrop_command(const EavesdropFlags& flags);
int run_account_command(const AccountFlags& flags);
int run_info_command(const InfoFlags& flags);

}  // namespace tacit
