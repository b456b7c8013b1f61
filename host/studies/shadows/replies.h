// What a policy says of a batch of observations, in one form whether a net or a function said it.
#pragma once

#include "host/studies/control/policy.h"
#include "tacit/shadows.h"

namespace tacit {

// Logits, or else continuous actions in the world's own units. `inputs` is [row][input].
PolicyReply reply_of_net(const PlainNet& policy, std::span<const float> inputs);

// The actions that a world or a log has.
struct ActionSpace {
  std::vector<std::string> names;  // Empty for continuous actions.
  std::size_t numbers = 0;         // Of a continuous action.
};

class CheckedReply {
 public:
  // `place` names the policy. Throws InputError for a reply that does not fit.
  CheckedReply(PolicyReply reply, bool gives_logits, std::size_t rows, const ActionSpace& space,
               const std::string& place);

  // A row's continuous action, or its logits.
  std::span<const double> numbers(std::size_t row) const {
    return std::span(numbers_).subspan(row * width_, width_);
  }
  // A row's likeliest action, as a place in the space, or -1 if the space lacks it.
  int choice(std::size_t row) const;
  // Minus the logarithm of the probability of an action of the space. It needs logits.
  double surprise(std::size_t row, int action) const;

 private:
  std::vector<double> numbers_;
  bool gives_logits_;
  std::size_t width_;
  std::vector<int> actions_;  // By the reply's own index: the place in the space, or -1.
  std::vector<int> indices_;  // The reverse.
};

}  // namespace tacit
