#include "host/data/traces/traces.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/text.h"
#include "host/data/table/columns.h"

namespace tacit {

Traces::Traces(const Recording& recording, const Clock* clock)
    : recording_(&recording), clock_(clock), trace_of_(recording.rows()), order_(recording.rows()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<std::uint32_t> parts;
  for (const std::uint32_t line : recording.lines)
    parts.push_back(static_cast<std::uint32_t>(recording.origin.part_of(line)));
  deal(parts);
  if (recording.episode) deal(recording.episode->codes);
  if (recording.group) deal(recording.group->codes);
  sort_rows();
}

void Traces::deal(const std::vector<std::uint32_t>& codes) {
  std::unordered_map<std::uint64_t, std::uint32_t> numbers;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const std::uint64_t key = std::uint64_t{trace_of_[row]} << 32U | codes[row];
    trace_of_[row] = numbers.try_emplace(key, numbers.size()).first->second;
  }
  count_ = numbers.size();
}

void Traces::sort_rows() {
  stop_if_requested();
  const auto is_earlier = [&](std::uint32_t a, std::uint32_t b) {
    if (of(a) != of(b)) return of(a) < of(b);
    if (clock_ != nullptr && clock_->times[a] != clock_->times[b])
      return clock_->times[a] < clock_->times[b];
    return a < b;
  };
  if (!std::is_sorted(order_.begin(), order_.end(), is_earlier))
    std::sort(order_.begin(), order_.end(), is_earlier);
}

Traces Traces::split_by(const LabelColumn& label) const {
  Traces split = *this;
  split.deal(label.codes);
  split.sort_rows();
  split.ids_.push_back(&label);
  return split;
}

bool Traces::tie(std::size_t earlier, std::size_t later) const {
  const double* values = recording_->row(earlier);
  return clock_ != nullptr && clock_->times[earlier] == clock_->times[later] &&
         !std::equal(values, values + recording_->variables.size(), recording_->row(later));
}

bool Traces::has_many_ties() const {
  const double most = clock_ != nullptr && clock_->claim == Clock::Claim::kStep ? 0 : 0.01;
  return share_of_pairs([&](std::size_t a, std::size_t b) { return tie(a, b); }) > most;
}

double Traces::usual_interval() const {
  if (clock_ == nullptr) return 0;
  std::vector<double> intervals;
  each_pair([&](std::size_t earlier, std::size_t later) {
    const double interval = clock_->times[later] - clock_->times[earlier];
    if (interval > 0) intervals.push_back(interval);
  });
  if (intervals.empty()) return 0;
  const auto middle = intervals.begin() + std::ssize(intervals) / 2;
  std::nth_element(intervals.begin(), middle, intervals.end());
  return *middle;
}

bool Traces::is_regular() const {
  const double usual = usual_interval();
  if (usual == 0) return false;
  const auto within = [&](double low, double high) {
    return share_of_pairs([&](std::size_t earlier, std::size_t later) {
      const double interval = clock_->times[later] - clock_->times[earlier];
      return interval >= low * usual && interval <= high * usual;
    });
  };
  return within(0.8, 1.2) >= 0.5 * (1 - within(0, 0)) && within(1e-9, 0.6) <= 0.05;
}

std::vector<double> Traces::mean_changes() const {
  std::vector<double> changes(recording_->variables.size());
  const auto pairs = static_cast<double>(order_.size() - count_);
  each_pair([&](std::size_t earlier, std::size_t later) {
    for (std::size_t i = 0; i < changes.size(); ++i)
      changes[i] += std::abs(recording_->row(later)[i] - recording_->row(earlier)[i]) / pairs;
  });
  return changes;
}

std::pair<double, double> Traces::roughness_beside(const Traces& other) const {
  constexpr std::size_t kLeastPairs = 40;
  if (order_.size() < std::max(count_, other.count_) + kLeastPairs) return {1, 1};
  const std::vector<double> here = mean_changes();
  const std::vector<double> there = other.mean_changes();
  std::pair ratios(1.0, 1.0);
  for (std::size_t i = 0; i < here.size(); ++i) {
    // A variable that one reading holds still is a label, and no evidence.
    if (here[i] == 0 || there[i] == 0) continue;
    // Nor is a clock, in its own order.
    if (clock_ != nullptr && clock_->name == recording_->variables[i]) continue;
    ratios = {std::min(ratios.first, here[i] / there[i]),
              std::max(ratios.second, here[i] / there[i])};
  }
  return ratios;
}

// One agent cannot be in two states at one time.
std::optional<std::string> Traces::split_on_ties() {
  const auto ties_in = [](const Traces& traces) {
    std::size_t ties = 0;
    traces.each_pair([&](std::size_t a, std::size_t b) { ties += traces.tie(a, b) ? 1 : 0; });
    return ties;
  };
  while (has_many_ties()) {
    const std::size_t ties = ties_in(*this);
    std::vector<std::pair<std::size_t, Traces>> splits;
    for (const LabelColumn& label : recording_->labels) {
      if (!label.is_id) continue;
      Traces split = split_by(label);
      const std::size_t left = split.has_many_ties() ? ties_in(split) : 0;
      if (!split.is_too_fine() && left < ties) splits.emplace_back(left, std::move(split));
    }
    if (splits.empty()) return std::nullopt;
    std::stable_sort(splits.begin(), splits.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first, a.second.count_) < std::pair(b.first, b.second.count_);
    });
    const LabelColumn& best = *splits[0].second.ids_.back();
    for (const auto& [left, rival] : splits) {
      if (left > 0 || rival.split_by(best).count_ == rival.count_) continue;
      const std::string& other = recording_->typed(rival.ids_.back()->name);
      return fmt::format(
          "its traces may be those of {} or those of {}. Choose one, as in --rename episode={}",
          quote(recording_->typed(best.name)), quote(other), other);
    }
    *this = std::move(splits[0].second);
  }
  return std::nullopt;
}

std::optional<std::string> Traces::split_on_evidence(const LabelColumn& label) {
  Traces split = split_by(label);
  if (split.count_ == count_ || split.is_too_fine()) return std::nullopt;
  const double usual = usual_interval();
  std::size_t changes = 0;
  bool changes_at_breaks = true;
  each_pair([&](std::size_t earlier, std::size_t later) {
    if (label.codes[earlier] == label.codes[later]) return;
    ++changes;
    changes_at_breaks =
        changes_at_breaks &&
        (clock_ == nullptr ? later != earlier + 1
                           : clock_->times[later] - clock_->times[earlier] > 3 * usual);
  });
  const bool never_returns = changes == split.count_ - count_;
  const auto [least, most] = split.roughness_beside(*this);
  const bool is_rougher = most > 1.2;
  // Within an episode that the table names, an id splits only what plainly was two episodes.
  const bool splits = recording_->episode ? never_returns && changes_at_breaks
                      : label.is_id       ? never_returns || (least < 0.7 && !is_rougher)
                                          : false;
  if (splits && label.is_id) *this = std::move(split);
  if (splits || recording_->episode || is_rougher) return std::nullopt;
  const bool is_doubtful =
      label.is_id ? ids_.empty() && !recording_->group && !is_regular() && label.name != "label"
                  : least < 0.5;
  if (!is_doubtful) return std::nullopt;
  if (label.name.empty()) {
    return "each value in its unnamed index may have a trace of its own. If so, name that index "
           "episode; if not, give --rename episode=none";
  }
  const std::string& typed = recording_->typed(label.name);
  return fmt::format(
      "each value of {} may have a trace of its own, or the rows may follow each other whatever it "
      "holds. Give --rename episode={} for the first, or --rename episode=none for the second",
      quote(typed), typed);
}

// Numbers under any other name may tell traces apart only where nothing else orders the rows, and
// where the numbers come round in a fixed order that is no calendar's.
bool Traces::takes_turns(const LabelColumn& label) const {
  const std::size_t round = label.values.size();
  if (clock_ != nullptr || recording_->episode || recording_->is_in_order || round < 2 ||
      4 * round > order_.size() || is_table_column(label.name) ||
      contains_any(label.name, {"minute", "hour", "day", "week", "month", "time", "slot"}))
    return false;
  std::size_t repeats = 0;
  for (std::size_t i = round; i < order_.size(); ++i) {
    const std::uint32_t code = label.codes[order_[i]];
    repeats += code == label.codes[order_[i - round]] && code != label.codes[order_[i - 1]] ? 1 : 0;
  }
  return 2 * repeats > order_.size();
}

std::optional<std::string> Traces::split_by_ids() {
  if (recording_->is_one_trace) return std::nullopt;
  if (auto doubt = split_on_ties(); doubt || has_many_ties()) return doubt;
  std::vector<const LabelColumn*> labels;
  for (const LabelColumn& label : recording_->labels) {
    if (label.is_id || label.has_text || takes_turns(label)) labels.push_back(&label);
  }
  // A doubt may be settled by another id, so all have their turn first.
  std::stable_sort(labels.begin(), labels.end(), [](const auto* a, const auto* b) {
    return std::pair(!a->is_id, a->values.size()) < std::pair(!b->is_id, b->values.size());
  });
  std::erase_if(labels, [&](const LabelColumn* label) { return !split_on_evidence(*label); });
  for (const LabelColumn* label : labels) {
    if (auto doubt = split_on_evidence(*label)) return doubt;
  }
  return std::nullopt;
}

}  // namespace tacit
