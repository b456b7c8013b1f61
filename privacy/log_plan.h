// How a release from a log with features divides its users and its budget. docs/logs.md has the
// argument.
#pragma once

#include "privacy/accountant.h"
#include "privacy/log_scales.h"

namespace tacit {

// Those that are left out follow the kind of log.
struct LogSettings {
  std::optional<int> steps = {}, batch = {};
  std::optional<double> rate = {};
  int width = 32;
  int plan_steps = 1'000'000;
  int plan_length = 25;
  std::vector<int> plan_hidden = {32, 32};
  double plan_rate = 0.003;
  double caution = 1;
  std::optional<double> discount = {};
};

// Of what the count of users leaves. Held-out users have all of it to themselves.
struct LogShares {
  ScaleShares scales;
  double choice, exploration, value;

  double queries() const;
  // With the count of users and the training, as parts of the whole.
  std::vector<std::pair<std::string, double>> listed() const;
};

struct LogPlan {
  // Counts the users, and draws those who are held out. An infinite epsilon turns all noise off.
  // Throws std::domain_error.
  LogPlan(const LogLayout& layout, std::vector<User> users, const LogSettings& settings,
          double epsilon, double delta, SecretNoise& noise);

  // What depends on the budget alone. Throws std::domain_error.
  struct Budget {
    Budget(double epsilon, double delta);

    double count_sigma = 0, name_delta;
    double epsilon, delta, unit_sigma = 0;  // Of all that follows the count.
  };

  Budget budget;
  double noisy_users = 0;
  std::vector<User> training, held_out;
  bool holds_out = false;
  LogShares shares{};
  Sampling sampling;
  double sigma = 0;  // Of DP-SGD.
};

}  // namespace tacit
