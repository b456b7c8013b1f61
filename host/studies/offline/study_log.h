// The one log of an offline study, and how a policy from it is scored. Nothing here is private.
#pragma once

#include "host/studies/offline/learner.h"
#include "host/worlds/control_world.h"

namespace tacit {

// A user for each of so many episodes of the study's `behaviour`. Throws InputError.
NamedLog play_log(const ControlWorld& world, const Settings& settings, int users, Backend& backend,
                  const Context& context);

class StudyLog {
 public:
  // Without a world, a quarter of a bandit's users are kept to score on. Throws UnusableLog.
  StudyLog(NamedLog named, bool has_world);

  const NamedLog& named() const { return named_; }
  const LogScales& exact_scales() const { return exact_; }
  const PackedLog& packed() const { return packed_; }

  // How many users a run may learn from, and so many of them that a seed picks.
  std::size_t users() const { return learners_.size(); }
  std::vector<User> some_users(std::size_t count, std::int64_t seed) const;

  // Of the users who are kept to score on, if any are.
  double logged_return() const { return logged_return_; }
  // On those users, by self-normalised importance sampling. NaN without any.
  double score(const LogPolicy& policy, const LogScales& scales) const;
  // The same policy, for the world's own observations and actions.
  PlainNet for_world(const LogPolicy& policy, const LogScales& scales,
                     const ControlWorld& world) const;

 private:
  NamedLog named_;
  LogScales exact_;
  PackedLog packed_;
  std::vector<User> learners_, scorers_;
  double logged_return_ = 0;
};

// The safe sampler on bytes that a key repeats.
SecretNoise::FillBytes bytes_from(Key key);

}  // namespace tacit
