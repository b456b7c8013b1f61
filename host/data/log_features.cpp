#include "host/data/log_features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "envs/environment.h"
#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/log_columns.h"
#include "host/data/table/spelling.h"
#include "kernels/dense/log_batch.h"

namespace tacit {
namespace {

using ColumnPlaces = std::vector<std::size_t>;

// A gap in the numbers would silently drop the columns after it.
ColumnPlaces numbered_columns(const TableReader& table, const std::string& stem) {
  ColumnPlaces found;
  while (const auto column = table.find(stem + std::to_string(found.size())))
    found.push_back(*column);
  const auto is_numbered = [&](const std::string& name) {
    return name.size() > stem.size() && name.starts_with(stem) &&
           name.find_first_not_of("0123456789", stem.size()) == std::string::npos;
  };
  if (std::cmp_greater(std::ranges::count_if(table.header(), is_numbered), found.size()))
    table.fail(fmt::format("it has no column {}{}, and has later ones", stem, found.size()));
  return found;
}

bool is_iso_date(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-';
}

// python/tacit/_policy_features.py reads a feature in the same way.
bool means_missing(std::string_view text) {
  constexpr std::array kWords = {"n/a", "na", "nan", "null", "none", "<na>", "nat", "#n/a", "?"};
  return text.size() <= 4 && std::ranges::count(kWords, lower_case(text)) > 0;
}

// As in 1,250.5, 1.250,5 or 1 250, where the cell alone shows which mark sets thousands apart.
std::optional<double> grouped_number(std::string_view text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  const auto digits_from = [&](std::size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  std::size_t at = first + digits_from(first);
  if (at == first || at > first + 3 || text[first] == '0') return {};
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    if (!text.substr(at).starts_with(mark)) continue;
    while (text.substr(at).starts_with(mark) && digits_from(at + mark.size()) == 3)
      at += mark.size() + 3;
    // Points alone may as well be those of a network's address.
    const bool is_number = at == text.size()
                               ? mark != "."
                               : (text[at] == '.' || text[at] == ',') && text[at] != mark[0] &&
                                     at + 1 + digits_from(at + 1) == text.size();
    return is_number ? typed_number(replaced(text, mark, "")) : std::nullopt;
  }
  return {};
}

class FeatureReader {
 public:
  FeatureReader(TableReader& table, std::optional<std::size_t> user,
                const std::vector<std::string>& names, std::optional<double> reward_step)
      : table_(table),
        user_(user),
        reward_(*table.find("reward")),
        episode_(table.find("episode")),
        ends_(table),
        reward_step_(reward_step) {
    find_actions();
    find_features(names);
    find_next_features();
    if (next_.empty()) propensity_ = table.find("propensity");
  }

  NamedLog read() {
    NamedLog named{
        FeatureLog({static_cast<int>(features_.size()), static_cast<int>(actions_.size()),
                    !table_.find("action"), !next_.empty(), propensity_.has_value()}),
        {}};
    for (const std::size_t column : features_)
      named.columns.push_back(table_.typed_header()[column]);
    log_ = &named.log;
    cells_.resize(log_->layout.width());
    try {
      while (table_.next()) add_row();
    } catch (const std::length_error& error) {
      table_.fail(error.what());
    }
    log_->sort_by_user();
    return named;
  }

 private:
  // Where a user's last row left off.
  struct Trail {
    std::size_t row = 0, episode = 0;
    bool is_open = false;
  };

  void find_actions() {
    if (const auto action = table_.find("action")) return actions_.push_back(*action);
    actions_ = numbered_columns(table_, "action_");
    if (actions_.empty()) table_.require_columns({"action"});
    if (std::ssize(actions_) > kMaxActionSize)
      table_.fail(fmt::format("an action has at most {} numbers", kMaxActionSize));
  }

  void find_features(const std::vector<std::string>& names) {
    constexpr std::size_t kMostFeatures = 256;
    if (names.empty()) features_ = numbered_columns(table_, "obs_");
    for (const std::string& name : names) {
      auto column = typed_column(table_, name);
      if (!column) column = table_.find(column_key(name));
      if (!column) table_.fail("--features: " + unknown("column", name, table_.typed_header()));
      if (std::ranges::count(features_, *column) > 0)
        table_.fail("--features lists " + quote(name) + " twice");
      if (column == user_ || column == reward_ || std::ranges::count(actions_, *column) > 0)
        table_.fail("--features: " + quote(name) + " is the user, the action or the reward");
      features_.push_back(*column);
    }
    if (features_.size() > kMostFeatures)
      table_.fail(fmt::format("a log has at most {} features", kMostFeatures));
  }

  void find_next_features() {
    std::string lacking;
    for (const std::size_t column : features_) {
      const std::string name = "next_" + table_.typed_header()[column];
      auto next = typed_column(table_, name);
      if (!next) next = table_.find("next_" + table_.header()[column]);
      if (next) next_.push_back(*next);
      if (!next && lacking.empty()) lacking = name;
    }
    if (!next_.empty() && !lacking.empty())
      table_.fail("it has no column " + quote(lacking) + ", though other features have their next");
  }

  // Nothing for NaN.
  std::optional<double> number_in(std::size_t column, UserFacts& facts) const {
    bool has_comma = false;
    auto number = table_.loose_number(column, &has_comma);
    if (!number) number = grouped_number(table_.text(column));
    if (has_comma)
      (could_be_thousands(table_.text(column)) ? facts.has_doubtful_comma
                                               : facts.has_decimal_comma) = true;
    if (!number || std::isnan(*number)) return {};
    return std::clamp(*number, -kLargestCell, kLargestCell);
  }

  double feature_in(std::size_t column, UserFacts& facts) const {
    if (const auto number = number_in(column, facts)) return *number;
    const std::string_view text = unguarded(table_.text(column));
    if (const auto moment = is_iso_date(text) ? parse_moment(text) : std::nullopt;
        moment && !std::isnan(moment->day_first)) {
      const auto or_zero = [](double part) { return std::isnan(part) ? 0 : part; };
      return moment->day_first * kSecondsPerDay + or_zero(moment->seconds) -
             or_zero(moment->utc_offset);
    }
    return name_cell(log_->names.id_of(means_missing(text) ? "" : text));
  }

  // False where a cell that learning needs is missing, or makes no sense.
  bool read_cells(UserFacts& facts, bool& is_last) {
    const LogLayout& layout = log_->layout;
    const auto take = [&](int place, std::size_t column) {
      cells_[place] = number_in(column, facts).value_or(kLargestCell);
      return std::abs(cells_[place]) < kLargestCell;
    };
    const auto flag = [&](std::optional<std::size_t> column) {
      return column && layout.is_sequential ? table_.loose_flag(*column) : false;
    };
    const auto terminal = flag(ends_.terminal);
    const auto truncated = flag(ends_.truncated);
    is_last = terminal == true || truncated == true;
    if (!terminal || !truncated || !take(layout.reward(), reward_)) return false;
    double& reward = cells_[layout.reward()];
    if (reward_step_) reward = *reward_step_ * std::round(reward / *reward_step_);
    if (!(std::abs(reward) < kLargestCell)) return false;
    double& mark = cells_[layout.mark()] =
        !layout.is_sequential || ends_.ends(*terminal, *truncated);
    if (propensity_ && !layout.is_continuous &&
        !(take(layout.mark(), *propensity_) && mark > 1e-30 && mark <= 1))
      return false;
    for (int i = 0; i < layout.actions && layout.is_continuous; ++i) {
      if (!take(layout.features + i, actions_[i])) return false;
    }
    if (!layout.is_continuous) {
      const std::string_view name = unguarded(table_.text(actions_[0]));
      if (name.empty()) return false;
      cells_[layout.features] =
          name_cell(log_->names.id_of(is_iso_date(name) ? name_key(name) : spelling_of(name)));
    }
    for (std::size_t i = 0; i < features_.size(); ++i) cells_[i] = feature_in(features_[i], facts);
    for (std::size_t i = 0; i < next_.size(); ++i)
      cells_[layout.next() + i] = feature_in(next_[i], facts);
    return true;
  }

  // With no column that marks a time-out, an episode goes on while rows begin where others ended.
  bool goes_on(const Trail& trail, std::size_t episode) const {
    if (episode_) return episode == trail.episode;
    if (ends_.truncated) return true;
    const double* left = log_->row(trail.row) + log_->layout.next();
    return std::equal(left, left + features_.size(), cells_.begin(), [](double one, double other) {
      return one == other || (is_number_cell(one) && std::abs(one - other) <= 1e-4 * std::abs(one));
    });
  }

  void add_row() {
    if (user_ && table_.name(*user_) != last_name_) {
      last_name_ = table_.name(*user_);
      last_user_ = user_names_.id_of(user_key(last_name_));
    }
    const User user = user_ ? last_user_ : static_cast<User>(log_->users.size());
    if (user == log_->users.size()) log_->users.emplace_back();
    UserFacts& facts = log_->users[user];
    bool is_last = false;
    const bool is_kept = read_cells(facts, is_last) && facts.rows < kMostUserRows;
    if (!is_kept) ++facts.lost_rows;
    if (!log_->layout.is_sequential) {
      if (is_kept) log_->add_row(user, cells_);
      return;
    }
    trails_.resize(log_->users.size());
    Trail& trail = trails_[user];
    if (is_kept) {
      const std::size_t episode =
          episode_ ? std::hash<std::string>()(spelling_of(table_.text(*episode_))) : 0;
      if (!trail.is_open || !goes_on(trail, episode)) ++facts.episodes;
      trail = {log_->add_row(user, cells_), episode, true};
    }
    if (is_last) trail.is_open = false;
  }

  TableReader& table_;
  std::optional<std::size_t> user_;
  std::size_t reward_;
  std::optional<std::size_t> episode_, propensity_;
  EndColumns ends_;
  std::optional<double> reward_step_;
  ColumnPlaces actions_, features_, next_;

  FeatureLog* log_ = nullptr;
  std::vector<double> cells_;
  StringIds user_names_;
  std::string last_name_;
  User last_user_ = 0;
  std::vector<Trail> trails_;
};

}  // namespace

NamedLog read_features(TableReader& table, std::optional<std::size_t> user,
                       const std::vector<std::string>& features,
                       std::optional<double> reward_step) {
  return FeatureReader(table, user, features, reward_step).read();
}

}  // namespace tacit
