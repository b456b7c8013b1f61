// tacit release: a policy to publish, made with noise that nobody can replay.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/control.h"
#include "tacit/world.h"

namespace tacit {

// Epsilon covers a change of this much to the weight of a named part.
struct ProtectedWeight {
  std::string name;
  double amount;
};

struct ReleaseRequest {
  World world;
  double epsilon;
  double sensitivity;                   // The L2 distance between rewards that epsilon covers.
  std::optional<std::string> out = {};  // A new folder, for the policy and its certificate.
  Overrides settings = {};
  // In place of a sensitivity, which is then 0. All else of the reward counts as public.
  std::vector<ProtectedWeight> protect = {};
};

struct Certificate {
  double epsilon;
  double delta;
  std::string privacy_unit;
  double sensitivity;
  std::string neighbours;
  std::string public_parts;
  std::string mechanism;
  double sigma;
  double discount;
  std::string version;
  // With these, the sensitivity and sigma are in units of each one's amount.
  std::vector<ProtectedWeight> protect = {};
  // Only for a release from logs.
  std::vector<std::pair<std::string, double>> shares = {};  // Of the budget, by query.
  int visits_per_user = 0;
  double threshold = kUndefined;  // The users that a state and an action need to be named.
  double rarest_loss_seen =
      kUndefined;  // A loss that fewer of an action's users met may be missed.
  double reward_step = kUndefined;
  // What else was found or chosen, such as the noisy count of users and the policy's value.
  std::vector<std::pair<std::string, Value>> details = {};
  std::string policy_crc32 = {};  // Of the policy's file, as eight hexadecimal digits.
};

struct ReleaseResult {
  Certificate certificate;
  std::vector<int> policy;
};

// Nothing that it returns, writes or throws depends on the reward, except through the noise. A
// notice says what the guarantee covers.
ReleaseResult release(const ReleaseRequest& request, const Context& context = {});

// What releases would be worth. None of it is private.
struct ReleasePreview {
  double sigma = 0;
  int releases = 0;
  double mean_return = 0;
  double low_return = 0, high_return = 0;  // Nine releases in ten lie between these.
  double optimal_return = 0;
  double random_return = 0;
  double normalized_return = kUndefined;  // Of the mean: 0 for random play and 1 for the optimum.
  std::string summary = {};
};

// For a world whose reward is a public stand-in for the secret one. It writes nothing.
ReleasePreview preview_release(const ReleaseRequest& request, const Context& context = {});

// A row of a log.
struct LoggedStep {
  std::string user, state, action;
  double reward = 0;
  std::string next_state = {};
  bool terminal = false;  // Not for a time-out.
};

// A CSV file, a table, or the steps themselves. Each user's are in the order in which they
// happened.
using LogInput = std::variant<std::string, std::vector<LoggedStep>, InputTable>;

struct LogReleaseRequest {
  LogInput logs;
  double epsilon;
  std::optional<double> reward_step = {};  // Rewards are first rounded to its multiples.
  std::optional<std::string> out = {};
  // "delta", "discount" and "rename.NAME"; with features, also the offline study's "fit.*" and
  // "plan.*".
  Overrides settings = {};
  // The column that names the person, or "row" if nobody has more than one row.
  std::optional<std::string> user = {};
  std::vector<std::string> features = {};  // Columns. Without any: state, or else obs_0, obs_1, ...
};

struct LogReleaseResult {
  Certificate certificate;
  // The states in which an action beats the logged behaviour, in order of name, and that action.
  std::vector<std::string> states = {}, actions = {};
  // With features, the policy is a net, and this is the metadata of its file, as a JSON object.
  std::vector<LinearLayer> layers = {};
  std::string metadata = {};

  std::string kind = {};  // "finite", "finite-bandit", "bandit" or "sequential".
  double logged_value = kUndefined;
  // The released policy's, with a 95% interval. Without a sound estimate, the verdict is empty too.
  double value = kUndefined, value_low = kUndefined, value_high = kUndefined;
  std::string verdict = {};  // "better", "worse" or "undecided".
  std::string summary = {};
};

// tacit release --logs: a policy from users' episodes, with no model given. Nothing that it returns
// or writes depends on the logs, except through the noise. An error may quote a few letters of a
// malformed cell.
LogReleaseResult release_from_logs(const LogReleaseRequest& request, const Context& context = {});

}  // namespace tacit
