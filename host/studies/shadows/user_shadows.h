// Membership inference per user, with cloned policies as shadows (Carlini et al. 2022).
#pragma once

#include "host/data/member_logs.h"
#include "host/studies/offline/study_log.h"
#include "host/studies/shadows/replies.h"

namespace tacit {

// [row][input], for a net that takes `inputs` of the batch's columns, each within the limit. The
// `name` of an input is a place among the batch's names.
std::vector<float> scaled_batch(const ObservationBatch& batch, std::span<const ScaledInput> inputs,
                                double limit);

class MembershipAttack {
 public:
  // `settings` are the offline study's. Throws UnusableLog and InputError.
  MembershipAttack(MemberLogs logs, const Settings& settings, std::int64_t seed);

  // The rows that policies are asked about: all of them, unless the logs are very long.
  const ObservationBatch& batch() const { return batch_; }
  const ActionSpace& space() const { return space_; }
  std::size_t members() const { return members_; }

  // For each user, minus the logarithm of the mean loss. Without logits, the loss of a discrete
  // action is whether the policy takes another.
  std::vector<double> signals(const CheckedReply& reply, bool by_logits) const;

  // About the floating-point operations of so many shadows.
  double work(int shadows) const;

  struct Findings {
    std::vector<double> scores;  // For each user. They are high for one who seems a member.
    double sets_p_value;         // That two sets of one population differ so much.
  };
  // Weighs the policy's signals against those of an even number of shadows. Throws InputError if
  // one diverges.
  Findings attack(std::span<const double> of_policy, int shadows, bool by_logits, Backend& backend,
                  const Context& context) const;

 private:
  // Of each shadow, the users whom it learns from. They come in pairs with complementary halves.
  std::vector<std::vector<User>> deal_users(int shadows) const;
  LogFit::Task task_of(std::span<const User> users, std::size_t shadow) const;
  // The largest difference between the sets in what their users are like, as a p-value.
  double summaries_p_value(std::span<const double> expected) const;

  StudyLog log_;
  std::size_t members_;
  const Settings& settings_;
  std::int64_t seed_;
  ActionSpace space_;
  ObservationBatch batch_;
  std::vector<std::size_t> starts_ = {0};  // Of each user's rows in the batch, and then the end.
  std::vector<double> actions_;            // [row][number], or each row's place in the space.
  std::vector<float> inputs_;              // The batch as shadows take it.
};

}  // namespace tacit
