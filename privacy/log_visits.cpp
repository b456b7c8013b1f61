#include "privacy/log_visits.h"

#include <algorithm>
#include <utility>

namespace tacit {

void VisitCollector::add(const LogRow& row) {
  constexpr std::size_t kLeastBetweenPrunings = 1 << 18;
  const std::uint32_t state = log_.states.id_of(row.state);
  const std::uint32_t next = row.end == StepEnd::kEnds ? state : log_.states.id_of(row.next_state);
  log_.visits.push_back(Visit{users_.id_of(row.user), state, next, log_.actions.id_of(row.action),
                              row.end, static_cast<float>(row.reward)});
  if (log_.visits.size() > 2 * pruned_size_ + kLeastBetweenPrunings) prune();
}

bool VisitCollector::is_same_state(std::uint32_t first, std::uint32_t second) const {
  return first == second || log_.likeness(log_.states[first]) == log_.likeness(log_.states[second]);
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
    if (count > 0 && kept[-1].end == StepEnd::kUnmarked) {
      kept[-1].end =
          is_same_state(kept[-1].next_state, visit.state) ? StepEnd::kGoesOn : StepEnd::kUserStops;
    }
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
    if (visit.end == StepEnd::kUnmarked) visit.end = StepEnd::kUserStops;
  }
  return std::move(log_);
}

}  // namespace tacit
