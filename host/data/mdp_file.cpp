#include "host/data/mdp_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/mdp_remarks.h"
#include "host/data/table/spelling.h"
#include "host/data/table/table_source.h"

namespace tacit {
namespace {

// Numbers names as they first appear. `settle` then gives their lasting order.
class NameList {
 public:
  NameList(const char* kind, std::size_t limit) : kind_(kind), limit_(limit) {}

  // `leads` puts the name before all that never lead, as states with rows go before the others.
  int add(const TableReader& table, std::size_t column, bool leads = true) {
    const std::string_view typed = table.name(column);
    const auto [found, is_new] =
        ids_.try_emplace(spelling_of(typed), static_cast<int>(entries_.size()));
    if (is_new) {
      if (entries_.size() == limit_)
        table.fail(fmt::format("an MDP has at most {} {}", limit_, kind_));
      const std::optional<double> number = parse_number(found->first);
      numbered_ = numbered_ && number && std::isfinite(*number);
      counted_ = counted_ && numbered_ && number == std::floor(number.value_or(0));
      entries_.push_back({std::string(typed), number.value_or(0)});
    }
    Entry& entry = entries_[found->second];
    // Of 1 and 1.0, the one that is kept must not depend on the order of the rows.
    if (typed < entry.name) entry.name = typed;
    if (leads) entry.first_line = std::min(entry.first_line, table.line());
    return found->second;
  }

  // Numbers go in rising order, and other names in the file's. Returns each id's place.
  std::vector<int> settle(std::vector<std::string>& names) const {
    std::vector<int> ids(entries_.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::stable_sort(ids.begin(), ids.end(), [&](int a, int b) {
      return numbered_ ? entries_[a].number < entries_[b].number
                       : entries_[a].first_line < entries_[b].first_line;
    });
    std::vector<int> places(ids.size());
    for (const int id : ids) {
      places[id] = static_cast<int>(names.size());
      names.push_back(counted_ ? spelling_of(entries_[id].name) : entries_[id].name);
    }
    return places;
  }

 private:
  struct Entry {
    std::string name;
    double number;
    std::size_t first_line = SIZE_MAX;
  };

  const char* kind_;
  std::size_t limit_;
  bool numbered_ = true;
  bool counted_ = true;  // Whole numbers alone, which NumPy may have written as 1.0.
  std::unordered_map<std::string, int> ids_;
  std::vector<Entry> entries_;
};

constexpr std::string_view kPartPrefix = "reward:";

// Adds their names.
std::vector<std::size_t> part_columns(const TableReader& table, std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& key = table.header()[column];
    if (!key.starts_with(kPartPrefix)) continue;
    const std::string& typed = table.typed_header()[column];
    const std::string& whole = column_key(typed) == key ? typed : key;
    const std::string name(trim(std::string_view(whole).substr(kPartPrefix.size())));
    if (name.empty() || name.find_first_of(",=") != std::string::npos)
      table.fail("column " + quote(typed) + " needs a name after the colon, without ',' or '='");
    for (const std::string& other : names) {
      if (column_key(other) == column_key(name)) table.fail("two parts are named " + quote(name));
    }
    names.push_back(name);
    columns.push_back(column);
  }
  if (columns.size() > kMaxRewardParts)
    table.fail(fmt::format("a reward has at most {} named parts", kMaxRewardParts));
  return columns;
}

void warn_of_ignored_columns(const TableReader& table, std::vector<std::string>& warnings) {
  constexpr std::array kRead = {"",       "state",    "action", "next_state", "probability",
                                "reward", "terminal", "start"};
  std::vector<std::string> ignored;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& key = table.header()[column];
    if (std::count(kRead.begin(), kRead.end(), key) == 0 && !key.starts_with(kPartPrefix))
      ignored.push_back(quote(table.typed_header()[column]));
  }
  if (ignored.empty()) return;
  warnings.push_back(fmt::format(
      "Warning: {}: ignored the column{} {}. To use one, give --rename OURS=THEIRS.",
      valid_text(table.origin().name), ignored.size() > 1 ? "s" : "", fmt::join(ignored, ", ")));
}

// A misspelt optional column would otherwise be dropped. Only one whose first cell fits is taken
// for a slip.
void refuse_misspelt_columns(const TableReader& table, std::size_t header_line) {
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& name = table.header()[column];
    if (is_table_column(name) || !table.is_readable(column)) continue;
    for (const std::string meant : {"terminal", "start"}) {
      if (table.find(meant) || !is_near(name, meant)) continue;
      const double weight = meant == "start" ? table.loose_number(column).value_or(-1) : -1;
      if (!table.loose_flag(column) && !(weight >= 0 && weight <= 100)) continue;
      throw InputError(table.origin().at(header_line),
                       fmt::format("unknown column {}; did you mean '{}'?", quote(name), meant));
    }
  }
}

std::vector<MdpLine> read_lines(TableReader& table, const Renames& renames, Names& names,
                                std::vector<std::string>& warnings) {
  const Origin& origin = table.origin();
  const std::size_t header_line = table.line();
  std::vector<std::string> optional = {"reward", "terminal", "start"};
  for (const auto& [ours, theirs] : renames) {
    if (ours.starts_with(kPartPrefix)) optional.push_back(ours);
  }
  table.require_renamed(optional);
  std::vector<std::size_t> at;
  for (const char* name : {"state", "action", "next_state", "probability"})
    at.push_back(*table.find(name));
  const auto reward = table.find("reward");
  const std::vector<std::size_t> parts = part_columns(table, names.parts);
  if (!reward && parts.empty()) {
    table.fail(
        "the header needs the column reward, or columns such as reward:price. For another name, "
        "give --rename reward=THEIRS");
  }
  const auto terminal = table.find("terminal");
  const auto start = table.find("start");

  NameList states("states", kMaxStates);
  NameList actions("actions", kMaxActions);
  std::vector<MdpLine> lines;
  while (table.next()) {
    if (lines.empty()) refuse_misspelt_columns(table, header_line);
    lines.push_back(MdpLine{
        states.add(table, at[0]),
        actions.add(table, at[1]),
        {states.add(table, at[2], false), table.number(at[3]), reward ? table.number(*reward) : 0},
        terminal && table.flag(*terminal),
        start && !table.text(*start).empty() ? table.weight(*start) : std::nan(""),
        table.line()});
    for (const std::size_t part : parts) lines.back().parts.push_back(table.number(part));
  }
  if (lines.empty()) throw InputError(origin.name, "the MDP has no transitions");
  const std::vector<int> state_places = states.settle(names.states);
  const std::vector<int> action_places = actions.settle(names.actions);
  for (MdpLine& line : lines) {
    line.state = state_places[line.state];
    line.action = action_places[line.action];
    line.outcome.next = state_places[line.outcome.next];
  }
  warnings = near_misses(lines, names, terminal.has_value(), origin);
  warn_of_ignored_columns(table, warnings);
  return lines;
}

std::vector<double> start_weights(const std::vector<MdpLine>& lines, const Names& names,
                                  const Origin& origin) {
  std::vector<double> weights(names.states.size(), 0.0);
  std::vector<std::size_t> given_at(weights.size(), 0);
  bool any_given = false;
  for (const MdpLine& line : lines) {
    if (std::isnan(line.start)) continue;
    if (given_at[line.state] != 0 && weights[line.state] != line.start) {
      throw InputError(origin.at(line.line),
                       fmt::format("state {} has the start weight {} here, and {} on {}",
                                   quote(names.states[line.state]), line.start, weights[line.state],
                                   origin.row(given_at[line.state])));
    }
    weights[line.state] = line.start;
    given_at[line.state] = line.line;
    any_given = true;
  }
  if (!any_given) weights[lines.front().state] = 1;
  return weights;
}

// A reader numbers named actions as they first appear.
bool shows_actions_in_order(const Mdp& mdp) {
  int shown = 0;
  for (const int row : mdp.offered_rows()) {
    if (row % mdp.actions() > shown) return false;
    if (row % mdp.actions() == shown) ++shown;
  }
  return shown == mdp.actions();
}

}  // namespace

MdpFile read_mdp(const TableSource& source, const std::string& name, const Renames& renames) {
  const auto table = source.open(
      {{"state", "action", "next_state", "probability"},
       {renames, {"state", "action", "next_state", "probability", "reward", "terminal"}}});
  Names names;
  std::vector<std::string> warnings;
  std::vector<MdpLine> lines = read_lines(*table, renames, names, warnings);
  std::vector<double> start = start_weights(lines, names, table->origin());
  MdpFile read =
      build_mdp(name, std::move(lines), std::move(names), std::move(start), table->origin());
  read.warnings = std::move(warnings);
  return read;
}

MdpFile parse_mdp(std::string_view text, const std::string& name, const std::string& file,
                  const Renames& renames) {
  return read_mdp({text, file}, name, renames);
}

std::string format_mdp(const Mdp& mdp, const Names& names,
                       std::span<const std::vector<double>> parts) {
  const int named = static_cast<int>(names.states.size());
  std::string text = "state,action,next_state,probability,reward,terminal,start";
  for (std::size_t part = 0; part < parts.size(); ++part)
    text += ',' + csv_cell(std::string(kPartPrefix) + names.parts[part]);
  text += '\n';
  const auto add_row = [&](int state, int action, const Successor& outcome, auto part_reward) {
    const int next = names.named_state(outcome.next);
    text += fmt::format("{},{},{},{},{},{},{}", csv_name(names.states[state]),
                        csv_name(names.actions[action]), csv_name(names.states[next]),
                        outcome.probability, outcome.reward, mdp.is_terminal(outcome.next),
                        mdp.start()[state]);
    for (const std::vector<double>& part : parts) text += fmt::format(",{}", part_reward(part));
    text += '\n';
  };
  const auto nothing = [](const std::vector<double>& /*part*/) { return 0.0; };
  const bool keeps_order = shows_actions_in_order(mdp);
  for (int state = 0; state < named; ++state) {
    for (int action = 0; action < mdp.actions(); ++action) {
      for (const Successor& outcome : mdp.outcomes(state, action)) {
        add_row(state, action, outcome, [&](const std::vector<double>& part) {
          return part[&outcome - mdp.all_outcomes().data()];
        });
      }
      // A loop that ends the episode keeps a terminal state's place, even where nothing enters it.
      // A row that cannot happen keeps an action's.
      if (mdp.is_terminal(state)) {
        add_row(state, action, {state, 1, 0}, nothing);
      } else if (state == 0 && !keeps_order && !mdp.offers(state, action)) {
        add_row(state, action, {state, 0, 0}, nothing);
      }
    }
  }
  return text;
}

}  // namespace tacit
