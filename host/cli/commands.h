// The commands, apart from how their flags are parsed. Each returns its exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tacit {

struct ComputeFlags {
  std::string backend = "auto";
  int threads = 0;  // 0 uses every core.
  bool json = false;
};

// Numbers that are settings too stay text here, so that the table of settings checks them.
struct WorldFlags {
  std::string map;
  std::optional<std::string> wind, rewards, discount;
  std::vector<std::string> overrides;
};

struct SweepFlags {
  ComputeFlags compute;
  std::string study, out;
  std::vector<std::string> overrides;
};

struct TrainFlags {
  ComputeFlags compute;
  WorldFlags world;
  std::string method;
  std::optional<std::string> epsilon, delta, out;
  std::string seed = "0";
};

struct AttackFlags {
  ComputeFlags compute;
  WorldFlags world;
  std::string policy;
  std::string attack = "lp-soft";
  std::optional<std::string> l1_weight, shuffles;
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
int run_train_command(const TrainFlags& flags);
int run_attack_command(const AttackFlags& flags);
int run_account_command(const AccountFlags& flags);
int run_info_command(const InfoFlags& flags);

}  // namespace tacit
