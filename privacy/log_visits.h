// What counts of users' logs: each user's first visit to each state. Nothing here is private yet.
#pragma once

#include "privacy/episodes.h"

namespace tacit {

constexpr int kMostVisits = 1024;  // Of one user.

// What a user's first two rows say of the order of all.
enum class RowOrder : std::uint32_t { kUnseen, kUnclear, kForwards, kBackwards };

struct Visit {
  // A bandit's row has no next state, and keeps a packed BanditVisit there.
  std::uint32_t user, state, next_state;
  std::uint32_t action : 27;
  StepEnd end : 2;
  bool starts_again : 1;  // The user's next row is in the state of the user's first.
  RowOrder order : 2;     // Only in a user's first visit.
  float reward;
};

// Gives the same text for all spellings of one state.
using Likeness = std::string (*)(std::string_view name);

struct LogVisits {
  std::deque<Visit> visits = {};  // In order of user, and then of time.
  StringIds states = {}, actions = {};
  Likeness likeness = nullptr;
  bool marks_endings = true;
  bool is_bandit = false, has_propensity = false;
};

// Reads a log a batch at a time. Different users' rows may come in any order.
LogVisits first_visits(const StepSource& source, Likeness likeness, bool marks_endings);

}  // namespace tacit
