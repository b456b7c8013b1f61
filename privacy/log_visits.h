// What counts of users' logs: each user's first visit to each state. Nothing here is private yet.
#pragma once

#include "privacy/string_ids.h"

namespace tacit {

constexpr int kMostVisits = 1024;  // Of one user.

enum class StepEnd : std::uint32_t {
  kGoesOn,  // Also a time-out, after which the episode could have gone on.
  kEnds,
  // These two are for a log that marks no endings. A step is unmarked until its user's next row is
  // known. Then the user goes on, unless that row starts elsewhere.
  kUnmarked,
  kUserStops,
};

// The names refer to text that lasts for the call that they are given to.
struct LogRow {
  std::string_view user, state, action, next_state;
  double reward = 0;
  StepEnd end = StepEnd::kGoesOn;
};

// What a user's first two rows say of the order of all.
enum class RowOrder : std::uint32_t { kUnseen, kUnclear, kForwards, kBackwards };

struct Visit {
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
};

class VisitCollector {
 public:
  VisitCollector(Likeness likeness, bool marks_endings)
      : log_{.likeness = likeness, .marks_endings = marks_endings} {}

  // Different users' rows may come in any order.
  void add(const LogRow& row);
  LogVisits finish() &&;

 private:
  // Drops the visits that do not count. Doing that now and then, in order of user, is far quicker
  // than to look each row's user up in memory.
  void prune();
  void see_next_row(Visit& first, Visit& last, const Visit& row) const;
  bool is_same_state(std::uint32_t first, std::uint32_t second) const;

  LogVisits log_;
  StringIds users_;
  std::deque<std::uint32_t> last_next_states_;  // By user, in a log that marks no endings.
  std::size_t pruned_size_ = 0;
};

}  // namespace tacit
