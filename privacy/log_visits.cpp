#include "privacy/log_visits.h"

#include <algorithm>
#include <utility>

namespace tacit {

void VisitCollector::add(const LogRow& row) {
  constexpr std::size_t kLeastBetweenPrunings = 1 << 18;
  const std::uint32_t state = log_.states.id_of(row.state);
  const std::uint32_t next = row.end == StepEnd::kEnds ? state : log_.states.id_of(row.next_state);
  const std::uint32_t user = users_.id_of(row.user);
  const std::uint32_t action = log_.actions.id_of(row.action);
  if (action >> 27U != 0) throw std::length_error("the log has too many actions");
  log_.visits.push_back(Visit{user, state, next, action, row.end, false, RowOrder::kUnseen,
                              static_cast<float>(row.reward)});
  if (!log_.marks_endings) {
    last_next_states_.resize(users_.size());
    last_next_states_[user] = next;
  }
  if (log_.visits.size() > 2 * pruned_size_ + kLeastBetweenPrunings) prune();
}

bool VisitCollector::is_same_state(std::uint32_t first, std::uint32_t second) const {
  return first == second || log_.likeness(log_.states[first]) == log_.likeness(log_.states[second]);
}

// `first` and `last` are the user's kept visits so far. Each is settled by the row right after it.
void VisitCollector::see_next_row(Visit& first, Visit& last, const Visit& row) const {
  if (first.order == RowOrder::kUnseen) {
    const bool forwards = first.end != StepEnd::kEnds && first.next_state == row.state;
    const bool backwards = row.end != StepEnd::kEnds && row.next_state == first.state;
    first.order = forwards == backwards ? RowOrder::kUnclear
                  : forwards            ? RowOrder::kForwards
                                        : RowOrder::kBackwards;
  }
  if (last.end != StepEnd::kUnmarked) return;
  if (is_same_state(last.next_state, row.state)) {
    last.end = StepEnd::kGoesOn;
  } else {
    last.end = StepEnd::kUserStops;
    last.starts_again = row.state == first.state;
  }
}

void VisitCollector::prune() {
  std::deque<Visit>& visits = log_.visits;
  const auto by_user = [](const Visit& a, const Visit& b) { return a.user < b.user; };
  if (!std::is_sorted(visits.begin(), visits.end(), by_user)) {
    const auto fresh = visits.begin() + static_cast<std::ptrdiff_t>(pruned_size_);
    std::stable_sort(fresh, visits.end(), by_user);
    std::inplace_merge(visits.begin(), fresh, visits.end(), by_user);
  }
  std::vector<std::uint32_t> last_visitor(log_.states.size(), UINT32_MAX);
  auto kept = visits.begin();
  int count = 0;
  for (const Visit visit : visits) {
    if (count > 0 && kept[-1].user != visit.user) count = 0;
    if (count > 0) see_next_row(kept[-count], kept[-1], visit);
    if (count == kMostVisits || std::exchange(last_visitor[visit.state], visit.user) == visit.user)
      continue;
    *kept++ = visit;
    ++count;
  }
  visits.erase(kept, visits.end());
  pruned_size_ = visits.size();
}

LogVisits VisitCollector::finish() && {
  users_ = {};
  prune();
  for (Visit& visit : log_.visits) {
    if (visit.end != StepEnd::kUnmarked && visit.end != StepEnd::kUserStops) continue;
    // A row that merely starts elsewhere may be the same episode, with its state spelt otherwise.
    const bool stops = visit.starts_again || visit.next_state == last_next_states_[visit.user];
    visit.end = stops ? StepEnd::kUserStops : StepEnd::kGoesOn;
  }
  return std::move(log_);
}

}  // namespace tacit
