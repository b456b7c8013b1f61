// actor-critic-dp for episodes that are played elsewhere, as in a live service. Its noise comes
// from the operating system, so its weights may be published.
#pragma once

#include "tacit/control.h"
#include "tacit/release.h"

namespace tacit {

struct LearnerRequest {
  int observations;  // How many numbers one has.
  int actions;       // How many there are, or with a box how many numbers one has.
  int users;         // It takes no more than these, and its rates fall to 0 over them.
  double epsilon;
  // "delta", "discount" and "actor_critic.*", such as "actor_critic.scales". None may be chosen by
  // looking at the users' episodes.
  Overrides settings = {};
  ActionBox box = {};  // For continuous actions.
};

struct UserEpisode {
  std::vector<double> observations;  // [step][number], with one more than there are actions.
  std::vector<int> actions;
  std::vector<double> rewards;
  bool terminated;   // Or else it was cut short.
  std::string user;  // Required. Names that look alike, such as 7 and 7.0, are one user.
  std::vector<double> continuous_actions = {};  // [step][number], in place of `actions`.
};

struct LearnerCertificate : Certificate {
  int users = 0;
  std::string covers = {}, does_not_cover = {};
};

// Threads may share one. It cannot be copied, since a copy would use the same noise again. For the
// same reason, a forked process may act with it but not teach it. Bad input throws InputError.
class PrivateLearner {
 public:
  explicit PrivateLearner(const LearnerRequest& request, const Context& context = {});
  ~PrivateLearner();

  // It explores unless it is greedy.
  int act(const std::vector<double>& observation, bool greedy = false);
  // The same for a learner with a box.
  std::vector<double> act_in_box(const std::vector<double>& observation, bool greedy = false);
  // All that one user gives. The weights change after every "actor_critic.batch" users. A bad
  // episode is refused, and still takes its user's turn, as skip does. A second turn is refused.
  void add_episode(const UserEpisode& episode);
  // The turn of a user whose episode was abandoned. Without it, all later batches would shift.
  void skip(const std::string& user);

  int users_seen() const;
  const LearnerCertificate& certificate() const;
  // The policy, as in ControlResult.
  std::vector<LinearLayer> layers() const;
  std::string activation() const;
  // As ControlRequest::weights_file, with the certificate in its metadata.
  void save(const std::string& file) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tacit
