#include "privacy/user_histogram.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>
#include <utility>

#include "privacy/confidence.h"
#include "privacy/secret_noise.h"

namespace tacit {
namespace {

// A key is a number, and then text.
template <class Number>
void begin_key(std::string& key, Number number) {
  key.resize(sizeof(number));
  std::memcpy(key.data(), &number, sizeof(number));
}

template <class Number>
Number take_number(std::string_view& key) {
  Number number = 0;
  std::memcpy(&number, key.data(), sizeof(number));
  key.remove_prefix(sizeof(number));
  return number;
}

}  // namespace

void UserHistogram::add(std::string_view user, const TransitionKind& step) {
  constexpr std::size_t kLeastBetweenPrunings = 1 << 18;
  begin_key(key_, static_cast<std::uint32_t>(step.state.size()));
  const std::uint32_t pair = pairs_.id_of(key_.append(step.state).append(step.action));
  begin_key(key_, 2 * step.reward_steps + (step.terminal ? 1 : 0));
  if (!step.terminal) key_ += step.next_state;
  visits_.push_back({users_.id_of(user), pair, outcomes_.id_of(key_)});
  if (visits_.size() > 2 * pruned_size_ + kLeastBetweenPrunings) prune();
}

void UserHistogram::prune() {
  const auto by_user = [](const Visit& a, const Visit& b) { return a.user < b.user; };
  if (!std::is_sorted(visits_.begin(), visits_.end(), by_user)) {
    const auto fresh = visits_.begin() + static_cast<std::ptrdiff_t>(pruned_size_);
    std::stable_sort(fresh, visits_.end(), by_user);
    std::inplace_merge(visits_.begin(), fresh, visits_.end(), by_user);
  }
  auto kept = visits_.begin();
  std::uint32_t user = 0;
  std::vector<std::uint32_t> pairs;
  for (const Visit visit : visits_) {
    if (std::exchange(user, visit.user) != visit.user) pairs.clear();
    if (pairs.size() == kVisitsPerUser ||
        std::find(pairs.begin(), pairs.end(), visit.pair) != pairs.end())
      continue;
    pairs.push_back(visit.pair);
    *kept++ = visit;
  }
  visits_.erase(kept, visits_.end());
  pruned_size_ = visits_.size();
}

void UserHistogram::each_cell(const VisitCell& visit) && {
  users_ = {};
  prune();
  for (auto own = visits_.begin(); own != visits_.end();) {
    const auto end =
        std::find_if(own, visits_.end(), [&](const Visit& next) { return next.user != own->user; });
    for (const auto count = static_cast<std::uint32_t>(end - own); own != end; ++own)
      own->user = count;
  }
  const auto cell_of = [](const Visit& own) { return std::pair(own.pair, own.outcome); };
  std::sort(visits_.begin(), visits_.end(),
            [&](const Visit& a, const Visit& b) { return cell_of(a) < cell_of(b); });
  for (auto first = visits_.begin(), end = first; first != visits_.end(); first = end) {
    // The cast rounds down, so a user stays within 1.
    std::uint64_t units = 0;
    for (; end != visits_.end() && cell_of(*end) == cell_of(*first); ++end)
      units += static_cast<std::uint64_t>(0x1p32 / std::sqrt(end->user));
    std::string_view pair = pairs_[first->pair];
    std::string_view outcome = outcomes_[first->outcome];
    const auto split = take_number<std::uint32_t>(pair);
    const auto paid = take_number<std::int64_t>(outcome);
    const bool terminal = paid % 2 != 0;
    visit({pair.substr(0, split), pair.substr(split), outcome, (paid - (terminal ? 1 : 0)) / 2,
           terminal},
          0x1p-32 * static_cast<double>(units));
  }
}

double release_threshold(double sigma, double delta) {
  double threshold = 0;
  for (int visits = 1; visits <= kVisitsPerUser; ++visits) {
    const double chance = -std::expm1(std::log1p(-delta / 2) / visits);
    threshold = std::max(threshold, 1 / std::sqrt(visits) - sigma * normal_quantile(chance));
  }
  return threshold;
}

std::vector<ReleasedCell> release_cells(UserHistogram histogram, double sigma, double threshold) {
  SecretNormals normals;
  std::vector<ReleasedCell> cells;
  std::move(histogram).each_cell([&](const TransitionKind& kind, double count) {
    const double noisy = count + sigma * normals.next();
    if (noisy <= threshold) return;
    cells.push_back({std::string(kind.state), std::string(kind.action),
                     std::string(kind.next_state), kind.reward_steps, kind.terminal, noisy});
  });
  const auto contents = [](const ReleasedCell& cell) {
    return std::tie(cell.state, cell.action, cell.next_state, cell.reward_steps, cell.terminal);
  };
  std::sort(cells.begin(), cells.end(), [&](const ReleasedCell& a, const ReleasedCell& b) {
    return contents(a) < contents(b);
  });
  return cells;
}

}  // namespace tacit
