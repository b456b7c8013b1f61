#include "host/data/mdp_remarks.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/name_index.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

// One letter more, less or changed, or two swapped. A digit is no slip: s1 and s2 are two states.
bool is_slip(std::string_view one, std::string_view other) {
  constexpr std::size_t kShortestWord = 3;
  if (std::min(one.size(), other.size()) < kShortestWord) return false;
  for (; !one.empty() && !other.empty() && one.front() == other.front(); other.remove_prefix(1))
    one.remove_prefix(1);
  for (; !one.empty() && !other.empty() && one.back() == other.back(); other.remove_suffix(1))
    one.remove_suffix(1);
  const bool is_swap =
      one.size() == 2 && other.size() == 2 && one[0] == other[1] && one[1] == other[0];
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  return (is_swap || std::max(one.size(), other.size()) == 1) && !has_digit(one) &&
         !has_digit(other);
}

std::optional<std::string> doubtful_ending(const std::vector<MdpLine>& lines, const Names& names,
                                           bool marks_endings, const Origin& origin) {
  // Each is compared with every state.
  constexpr std::size_t kMostCompared = 100;
  std::vector<bool> has_rows(names.states.size());
  for (const MdpLine& line : lines) has_rows[line.state] = true;
  std::vector<bool> is_listed = has_rows;
  std::vector<const MdpLine*> entries;
  bool any_goes_on = false;
  for (const MdpLine& line : lines) {
    if (line.ends || line.outcome.probability == 0) continue;
    any_goes_on = any_goes_on || has_rows[line.outcome.next];
    if (!is_listed[line.outcome.next]) entries.push_back(&line);
    is_listed[line.outcome.next] = true;
  }
  if (entries.empty()) return {};

  const auto warning = [&](const MdpLine& line, const std::string& advice) {
    return fmt::format("Warning: {}: the next state {} has no rows, so it ends the episode{}.{} {}",
                       origin.at(line.line), quote(names.states[line.outcome.next]),
                       marks_endings ? ", though this row says that it does not" : "",
                       entries.size() > 1 ? fmt::format(" So do {} more.", entries.size() - 1) : "",
                       advice);
  };
  std::vector<std::string> keys;
  std::transform(names.states.begin(), names.states.end(), std::back_inserter(keys), name_key);
  for (const MdpLine* line : std::span(entries).first(std::min(entries.size(), kMostCompared))) {
    const std::string& name = names.states[line->outcome.next];
    for (std::size_t state = 0; state < has_rows.size(); ++state) {
      const std::string& other = names.states[state];
      if (has_rows[state] && (is_slip(name, other) || keys[state] == keys[line->outcome.next]))
        return warning(*line, fmt::format("Did you mean {}?", quote(other)));
    }
  }
  if (!any_goes_on && std::count(has_rows.begin(), has_rows.end(), true) > 1) {
    return warning(*entries.front(),
                   fmt::format("No move leads to a state with rows, such as {}. Do both columns "
                               "write a state in the same way?",
                               quote(names.states[lines.front().state])));
  }
  if (!marks_endings) return {};
  return warning(*entries.front(), "Is it misspelt, or was the file cut short?");
}

std::string counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::vector<std::string> near_misses(const std::vector<MdpLine>& lines, const Names& names,
                                     bool marks_endings, const Origin& origin) {
  std::vector<std::string> warnings;
  if (const auto ending = doubtful_ending(lines, names, marks_endings, origin))
    warnings.push_back(valid_text(*ending));
  for (const auto& alike :
       {alike_names(names.states, "states"), alike_names(names.actions, "actions")}) {
    if (alike) warnings.push_back(valid_text(fmt::format("Warning: {}: {}.", origin.name, *alike)));
  }
  return warnings;
}

std::string summary_of(const MdpFile& file) {
  const Mdp& mdp = file.mdp;
  std::size_t endings = 0;
  std::size_t lacking = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    if (mdp.is_terminal(state)) ++endings;
    if (!mdp.is_terminal(state) && std::ssize(mdp.actions_in(state)) < mdp.actions()) ++lacking;
  }
  return fmt::format(
      "{}: {}, {} and {}. Episodes can end in {}{}.", file.name,
      counted(file.names.states.size(), "state"), counted(file.names.actions.size(), "action"),
      counted(mdp.all_outcomes().size(), "transition"),
      endings == 0 ? "no state" : counted(endings, "state"),
      lacking == 0 ? "" : ", and actions are missing in " + counted(lacking, "state"));
}

}  // namespace tacit
