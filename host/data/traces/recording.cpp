#include "host/data/traces/recording.h"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

constexpr std::array kEpisodeNames = {"episode", "episode_id", "ep", "trajectory", "trajectory_id"};
constexpr const char* kChooseColumns = "; --columns chooses the state variables";

bool names_a_label(const std::string& name, const std::string& typed) {
  constexpr std::array kLabels = {"id",      "uid",    "uuid",   "guid",    "name",    "label",
                                  "agent",   "run",    "seed",   "file",    "session", "trip",
                                  "vehicle", "flight", "game",   "rollout", "robot",   "account",
                                  "client",  "mmsi",   "icao24", "vin",     "imei"};
  const bool is_camel_id = (typed.ends_with("Id") || typed.ends_with("ID")) && typed.size() > 2 &&
                           std::islower(static_cast<unsigned char>(typed[typed.size() - 3])) != 0;
  const auto is_label = [&](const std::string& word) {
    return name == word || name == word + "id";
  };
  return names_a_person(name) || is_camel_id || name.ends_with("_id") || name.ends_with(".id") ||
         name.ends_with("_uid") || name.ends_with("_uuid") ||
         std::any_of(kLabels.begin(), kLabels.end(), is_label);
}

class LabelReader {
 public:
  LabelReader(const TableReader& table, std::size_t column, bool is_id)
      : label_{table.header()[column], is_id}, column_(column) {}

  void read_name(const TableReader& table) { add(table.name(column_)); }

  // A column that is no id by name is given up once it shows itself to be a measurement.
  void read_loosely(const TableReader& table) {
    constexpr std::size_t kMostValues = 100'000;
    if (is_given_up_) return;
    is_given_up_ = !table.is_readable(column_);
    if (is_given_up_ || !add(unguarded(table.text(column_)))) return;
    const auto number = table.loose_number(column_);
    label_.has_text = label_.has_text || (!number && !table.text(column_).empty());
    is_given_up_ = !label_.is_id && ((number && number != std::floor(*number)) ||
                                     label_.values.size() > kMostValues);
  }

  bool is_given_up() const { return is_given_up_; }
  LabelColumn finish() && { return std::move(label_); }

 private:
  // True if the value is new.
  bool add(std::string_view cell) {
    if (!label_.codes.empty() && cell == last_) {
      label_.codes.push_back(label_.codes.back());
      return false;
    }
    last_ = cell;
    const auto [found, is_new] = codes_.try_emplace(spelling_of(cell), codes_.size());
    if (is_new) label_.values.push_back(found->first);
    label_.codes.push_back(found->second);
    return is_new;
  }

  LabelColumn label_;
  std::size_t column_;
  std::unordered_map<std::string, std::uint32_t> codes_;
  std::string last_;
  bool is_given_up_ = false;
};

// Gives each column its part, by its name and by the first row, and then reads the rows.
class RecordingReader {
 public:
  RecordingReader(const TableSource& source, const TrajectoryColumns& asked) : asked_(asked) {
    TableNeeds needs{.required = {}, .names = {asked.renames}, .telling = {"episode", "step"}};
    for (const std::string& typed : asked.variables)
      needs.telling.push_back(column_key(trim(typed)));
    table_ = source.open(std::move(needs));
    read_.origin = table_->origin();
    read_.is_one_trace = is_declined("episode", "none");
    read_.is_in_order = is_declined("step", "row");
    if (!read_.is_one_trace) table_->require_renamed({"episode"});
    if (!read_.is_in_order) table_->require_renamed({"step"});
    find_named_columns();
  }

  Recording read() && {
    const std::size_t header_line = table_->line();
    while (table_->next()) {
      if (read_.lines.empty()) sort_other_columns(header_line);
      read_row();
    }
    if (episode_) read_.episode = std::move(*episode_).finish();
    if (group_) read_.group = std::move(*group_).finish();
    for (LabelReader& label : labels_) {
      if (!label.is_given_up()) read_.labels.push_back(std::move(label).finish());
    }
    for (ClockReader& clock : clocks_) read_.clocks.push_back(std::move(clock).finish());
    return std::move(read_);
  }

 private:
  // As by --rename step=row, where no column has that name.
  bool is_declined(const std::string& ours, const std::string& word) const {
    const std::vector<std::string>& typed = table_->typed_header();
    const auto is_word = [&](const std::string& name) { return column_key(name) == word; };
    return std::none_of(typed.begin(), typed.end(), is_word) &&
           std::any_of(asked_.renames.begin(), asked_.renames.end(), [&](const auto& rename) {
             return column_key(rename.first) == ours && is_word(rename.second);
           });
  }

  std::size_t column_named(const std::string& typed) const {
    const std::string name = column_key(trim(typed));
    if (const auto column = name.empty() ? std::nullopt : table_->find(name)) return *column;
    const std::vector<std::string>& all = table_->typed_header();
    const auto renamed = std::find(all.begin(), all.end(), trim(typed));
    if (name.empty() || renamed == all.end())
      table_->fail(unknown("column", typed, table_->header()));
    return renamed - all.begin();
  }

  void find_named_columns() {
    const std::vector<std::string>& header = table_->header();
    for (const std::string& typed : asked_.variables) {
      const std::size_t column = column_named(typed);
      variables_[header[column]] = column;
      taken_.insert(column);
    }
    for (const char* name : kEpisodeNames) {
      const auto column = episode_ || read_.is_one_trace ? std::nullopt : table_->find(name);
      if (!column) continue;
      episode_.emplace(*table_, *column, true);
      taken_.insert(*column);
    }
    if (!asked_.group) return;
    const std::size_t column = column_named(*asked_.group);
    group_.emplace(*table_, column, true);
    taken_.insert(column);
  }

  void sort_other_columns(std::size_t header_line) {
    std::multimap<std::string, std::size_t> by_name;
    for (std::size_t column = 0; column < table_->header().size(); ++column) {
      const std::string& name = table_->header()[column];
      read_.typed_names[name] = name.empty() ? "the index" : table_->typed_header()[column];
      if (!taken_.contains(column) || name == "step") by_name.emplace(name, column);
    }
    for (const auto& [name, column] : by_name) sort_column(name, column);
    for (const auto& [name, column] : variables_) {
      read_.variables.push_back(name);
      columns_.push_back(column);
      // Text is the likelier cause where an empty cell comes first.
      if (!table_->text(column).empty()) table_->number(column, kChooseColumns);
    }
    if (!variables_.empty() && variables_.size() <= kMaxVariables) return;
    throw InputError(
        table_->origin().at(header_line),
        fmt::format("beside episode, step and labels, it needs 1 to {} state variables",
                    kMaxVariables));
  }

  void sort_column(const std::string& name, std::size_t column) {
    const bool may_be_variable = asked_.variables.empty() && !name.empty();
    const bool is_id = names_a_label(name, table_->typed_header()[column]);
    if (name == "step") table_->find(name);
    if (auto clock = is_id ? std::nullopt : ClockReader::of(*table_, column, name)) {
      if (may_be_variable && clock->claim() == Clock::Claim::kDoubtful) variables_[name] = column;
      if (may_be_variable && clock->claim() == Clock::Claim::kTime)
        read_.left_out[name] = "it holds times";
      if (!read_.is_in_order) clocks_.push_back(std::move(*clock));
      return;
    }
    if (is_id && may_be_variable) read_.left_out[name] = "it has the name of one";
    if (!is_id && may_be_variable) variables_[name] = *table_->find(name);
    if (!group_ && names_a_person(name)) {
      group_.emplace(*table_, *table_->find(name), true);
    } else {
      labels_.emplace_back(*table_, column, is_id);
    }
  }

  void read_row() {
    read_.lines.push_back(static_cast<std::uint32_t>(table_->line()));
    if (episode_) episode_->read_name(*table_);
    if (group_) group_->read_name(*table_);
    for (const std::size_t column : columns_) {
      read_.observations.push_back(table_->number(column, kChooseColumns));
      if (std::abs(read_.observations.back()) > kMaxVariable)
        table_->fail("a state variable is at most 1e100 in size");
    }
    for (LabelReader& label : labels_) label.read_loosely(*table_);
    for (ClockReader& clock : clocks_) clock.read(*table_);
  }

  const TrajectoryColumns& asked_;
  std::unique_ptr<TableReader> table_;
  Recording read_;
  std::set<std::size_t> taken_;
  std::map<std::string, std::size_t> variables_;
  std::vector<std::size_t> columns_;  // Of the variables.
  std::optional<LabelReader> episode_, group_;
  std::vector<LabelReader> labels_;
  std::vector<ClockReader> clocks_;
};

}  // namespace

Recording read_recording(const TableSource& source, const TrajectoryColumns& asked) {
  return RecordingReader(source, asked).read();
}

}  // namespace tacit
