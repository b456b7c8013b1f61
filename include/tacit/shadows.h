// tacit check --env and --logs: what a policy of any kind gives away, to an attacker who trains
// shadow policies.
#pragma once

#include <map>
#include <optional>

#include "tacit/check.h"
#include "tacit/control.h"
#include "tacit/release.h"

namespace tacit {

// A net of tacit's in memory, with the metadata of its file as a JSON object.
struct PolicyWeights {
  std::vector<LinearLayer> layers;
  std::string metadata;
};

struct ObservationBatch {
  std::vector<std::string> columns;
  std::vector<double> numbers = {};  // [row][column]. NaN stands for a name or a missing value.
  // Only a log has names. Each cell's code is its place among them, or -1.
  std::vector<std::string> names = {};
  std::vector<int> codes = {};

  std::size_t rows() const { return numbers.size() / columns.size(); }
};

struct PolicyReply {
  // For each row: its logits, the numbers of its continuous action, or its discrete action.
  std::vector<double> numbers;
  // With these, a discrete action is a place among them, and logits are in their order.
  std::vector<std::string> names = {};
};

using ParameterValues = std::map<std::string, double>;

// What these throw ends the call.
struct PolicyFunction {
  std::function<PolicyReply(const ObservationBatch&)> ask;
  bool gives_logits = false;
  // If set, it trains a policy as this one was trained, in the world with these parameters, and
  // gives that policy's reply.
  std::function<PolicyReply(const ParameterValues&, std::int64_t seed, const ObservationBatch&)>
      ask_shadow = {};
};

// The text names a safetensors file of tacit's, or a release's folder.
using NetPolicy = std::variant<std::string, PolicyWeights, PolicyFunction>;

struct EnvCheckRequest {
  std::string env;  // A built-in world, or a world's file, which is compiled and run as code.
  NetPolicy policy;
  std::vector<WeightRange> ranges;  // What the attacker knows of each secret parameter.
  // "env.NAME" gives a secret's true value, or a public parameter. The rest are the learner's.
  Overrides settings = {};
  std::optional<int> shadows = {};  // By default 256, or fewer where they are slow to train.
  // The policy's trainer and defence, where its file does not record them.
  std::optional<std::string> method = {};
  std::optional<double> epsilon = {};
  ParameterValues noise = {};  // The deviation of what was added to a parameter before training.
  std::int64_t seed = 0;
  std::optional<std::string> out = {};  // A page that draws the estimates against the truth.
};

struct CheckedParameter {
  WeightRange range;
  double truth = kUndefined;
  double estimate = kUndefined;
  // It holds the truth for 95% of the trainer's policies. Only the policy's own trainer gives one.
  double interval_low = kUndefined, interval_high = kUndefined;
  double explained = kUndefined;  // R² on held-out shadows. Chance is 0.
  double shadows_p_value = 1;     // That the shadows show nothing of it.
  double policy_p_value = 1;      // That this one estimate is so near by luck.
  double p_value = 1;
  std::string read_from = {};  // What the attacker found most telling, such as "actions".
  // Of each shadow, by an attacker who had not seen that one.
  std::vector<double> shadow_truths = {}, shadow_estimates = {};
};

struct EnvCheckResult {
  std::string verdict = {};  // "leaks" or "no-evidence".
  std::string summary = {};  // The same in one sentence.
  double p_value = 1;        // The least of the parameters', times their number.
  std::vector<CheckedParameter> parameters = {};

  std::string env = {};
  std::string trainer = {};  // Of the shadows: a method, "function" or "mix".
  bool is_own_trainer = false;
  int shadows = 0;
  int failed_shadows = 0;  // They are counted among the shadows, and enter no figure.
  int cached_shadows = 0;
  double shadow_return = kUndefined, random_return = kUndefined;  // Means over the shadows.
};

EnvCheckResult check_env(const EnvCheckRequest& request, const Context& context = {});

struct LogCheckRequest {
  // The users whom the policy learnt from, and others of the same kind. Each is a file or a table.
  LogInput logs, held_out;
  NetPolicy policy;
  std::optional<std::string> user = {};    // As for a release.
  std::vector<std::string> features = {};  // By default the policy's own, or obs_0, obs_1, ...
  std::optional<int> shadows = {};         // By default 16.
  std::optional<double> epsilon = {};      // What is claimed per user, if no certificate says.
  Overrides settings = {};                 // "delta", "rename.NAME" and "cloning.*".
  std::int64_t seed = 0;
  std::optional<std::string> out = {};  // A page with the attack's curve.
};

struct LogCheckResult {
  std::string verdict = {};  // "leaks", "no-evidence" or "sets-differ".
  std::string summary = {};
  double p_value = 1;       // That members outscore the others so far by luck.
  double sets_p_value = 1;  // That two sets of one population differ so much.
  // The probability that a member outscores another user, with its 95% interval. Chance is 0.5.
  double auc = kUndefined, auc_low = kUndefined, auc_high = kUndefined;
  double loss_auc = kUndefined;  // The same without shadows.
  // The members found while 1% of the others are accused.
  double tpr_at_1_percent = kUndefined, chance_tpr = kUndefined;

  // The most that the stated guarantee allows, if there is one.
  double epsilon = kUndefined, delta = kUndefined;
  double auc_ceiling = kUndefined, tpr_ceiling = kUndefined;
  bool exceeds_ceiling = false;  // The sets are alike, and auc_low is above it.

  int shadows = 0;
  std::vector<double> member_scores = {}, held_out_scores = {};  // In the order of the logs.
};

LogCheckResult check_logs(const LogCheckRequest& request, const Context& context = {});

}  // namespace tacit
