#include "privacy/log_visits.h"

#include <algorithm>
#include <utility>

#include "privacy/bandit_visit.h"

namespace tacit {
namespace {

class VisitCollector {
 public:
  VisitCollector(Likeness likeness, bool marks_endings)
      : log_{.likeness = likeness, .marks_endings = marks_endings} {}

  LogVisits collect(const StepSource& source) && {
    while (batch_.read_batch(source)) {
      if (batch_.action_names.size() > 1U << 27U)
        throw std::length_error("the log has too many actions");
      for (std::size_t row = 0; row < batch_.users.size(); ++row) add(row);
    }
    batch_.user_names = {};
    prune();
    settle_unmarked_ends();
    log_.states = std::move(batch_.state_names);
    log_.actions = std::move(batch_.action_names);
    return std::move(log_);
  }

 private:
  void add(std::size_t row) {
    constexpr std::size_t kLeastBetweenPrunings = 1 << 18;
    const auto id = [](double number) { return static_cast<std::uint32_t>(number); };
    Visit& visit = log_.visits.emplace_back(
        Visit{batch_.users[row], id(batch_.observations[row]), id(batch_.next_observations[row]),
              id(batch_.actions[row]), batch_.endings[row], false, RowOrder::kUnseen,
              static_cast<float>(batch_.rewards[row])});
    log_.is_bandit = !batch_.propensities.empty();
    if (log_.is_bandit)
      visit.next_state = BanditVisit{static_cast<float>(batch_.propensities[row])}.packed();
    if (!log_.marks_endings) {
      last_next_states_.resize(batch_.user_names.size());
      last_next_states_[visit.user] = visit.next_state;
    }
    if (log_.visits.size() > 2 * pruned_size_ + kLeastBetweenPrunings) prune();
  }

  bool is_same_state(std::uint32_t first, std::uint32_t second) const {
    const StringIds& names = batch_.state_names;
    return first == second || log_.likeness(names[first]) == log_.likeness(names[second]);
  }

  // Of a user's kept visits so far, the first and the last are each settled by the very next row.
  void see_next_row(Visit& first, Visit& last, const Visit& row) const {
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

  static void count_row(Visit& first) {
    BanditVisit own = BanditVisit::unpacked(first.next_state);
    ++own.rows;
    first.next_state = own.packed();
  }

  // Drops the visits that do not count. Doing that now and then, in order of user, is far quicker
  // than to look each row's user up in memory.
  void prune() {
    std::deque<Visit>& visits = log_.visits;
    const auto by_user = [](const Visit& a, const Visit& b) { return a.user < b.user; };
    if (!std::is_sorted(visits.begin(), visits.end(), by_user)) {
      const auto fresh = visits.begin() + static_cast<std::ptrdiff_t>(pruned_size_);
      std::stable_sort(fresh, visits.end(), by_user);
      std::inplace_merge(visits.begin(), fresh, visits.end(), by_user);
    }
    std::vector<std::uint32_t> last_visitor(batch_.state_names.size(), UINT32_MAX);
    std::vector<std::uint16_t> ranks(last_visitor.size());  // Among that visitor's visits.
    auto kept = visits.begin();
    int count = 0;
    for (const Visit visit : visits) {
      if (count > 0 && kept[-1].user != visit.user) count = 0;
      if (count > 0) see_next_row(kept[-count], kept[-1], visit);
      if (last_visitor[visit.state] == visit.user) {
        if (log_.is_bandit) count_row(kept[ranks[visit.state] - count]);
      } else if (count < kMostVisits) {
        last_visitor[visit.state] = visit.user;
        ranks[visit.state] = static_cast<std::uint16_t>(count++);
        *kept++ = visit;
      }
    }
    visits.erase(kept, visits.end());
    pruned_size_ = visits.size();
  }

  void settle_unmarked_ends() {
    for (Visit& visit : log_.visits) {
      if (visit.end != StepEnd::kUnmarked && visit.end != StepEnd::kUserStops) continue;
      // A row that merely starts elsewhere may be the same episode, with its state spelt otherwise.
      const bool stops = visit.starts_again || visit.next_state == last_next_states_[visit.user];
      visit.end = stops ? StepEnd::kUserStops : StepEnd::kGoesOn;
    }
  }

  Episodes batch_{.variables = {"state"}};
  LogVisits log_;
  std::deque<std::uint32_t> last_next_states_;  // By user, in a log that marks no endings.
  std::size_t pruned_size_ = 0;
};

}  // namespace

LogVisits first_visits(const StepSource& source, Likeness likeness, bool marks_endings) {
  return VisitCollector(likeness, marks_endings).collect(source);
}

}  // namespace tacit
