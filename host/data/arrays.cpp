#include "host/data/arrays.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

bool is_index(int index, int count) { return index >= 0 && index < count; }

std::vector<std::string> checked_names(int count, const std::vector<std::string>& given,
                                       std::size_t limit, const char* kind) {
  if (count < 1 || std::cmp_greater(count, limit)) {
    throw InputError(kind, fmt::format("an MDP has from 1 to {} {}, not {}", limit, kind, count));
  }
  if (!given.empty() && std::ssize(given) != count)
    throw InputError(kind, fmt::format("it has {} names, for {} {}", given.size(), count, kind));
  std::vector<std::string> names;
  std::map<std::string, int> places;
  for (int i = 0; i < count; ++i) {
    const std::string& name =
        names.emplace_back(given.empty() ? std::to_string(i) : valid_text(given[i]));
    if (trim(name).empty()) throw InputError(kind, fmt::format("name {} is empty", i));
    if (const auto [other, is_new] = places.emplace(spelling_of(trim(name)), i); !is_new)
      throw InputError(kind, fmt::format("a file could not tell {} from {}",
                                         quote(names[other->second]), quote(name)));
  }
  return names;
}

std::vector<double> checked_start(const MdpArrays& arrays) {
  std::vector<double> start = arrays.start;
  if (start.empty()) {
    start.resize(arrays.states);
    start[0] = 1;
  }
  if (std::ssize(start) != arrays.states) {
    throw InputError("start",
                     fmt::format("it has {} weights, for {} states", start.size(), arrays.states));
  }
  std::vector<bool> has_rows(arrays.states);
  for (const MdpTransition& row : arrays.transitions) has_rows[row.state] = true;
  for (int state = 0; state < arrays.states; ++state) {
    if (start[state] == 0 || (start[state] > 0 && has_rows[state])) continue;
    throw InputError("start", fmt::format("state {} has the weight {}{}", state, start[state],
                                          start[state] > 0 ? ", but no transitions"
                                                           : ", and a weight is at least 0"));
  }
  return start;
}

}  // namespace

MdpFile mdp_from_arrays(const MdpArrays& arrays) {
  Names names{checked_names(arrays.states, arrays.state_names, kMaxStates, "states"),
              checked_names(arrays.actions, arrays.action_names, kMaxActions, "actions")};
  if (arrays.parts.size() > kMaxRewardParts)
    throw InputError("parts", fmt::format("a reward has at most {} named parts", kMaxRewardParts));
  std::set<std::string> keys;
  for (const std::string& part : arrays.parts) {
    names.parts.push_back(valid_text(part));
    if (part.empty() || !keys.insert(column_key(names.parts.back())).second)
      throw InputError("parts", "each needs a name of its own");
  }
  std::vector<MdpLine> lines;
  for (const MdpTransition& row : arrays.transitions) {
    lines.push_back({row.state,
                     row.action,
                     {row.next_state, row.probability, row.reward},
                     row.terminal,
                     0,  // The starts are given apart.
                     lines.size() + 1,
                     row.parts});
    if (!is_index(row.state, arrays.states) || !is_index(row.next_state, arrays.states) ||
        !is_index(row.action, arrays.actions)) {
      throw InputError(at_line("transitions", lines.size()),
                       fmt::format("states run from 0 to {}, and actions from 0 to {}",
                                   arrays.states - 1, arrays.actions - 1));
    }
    if (!std::isfinite(row.probability) || !std::isfinite(row.reward)) {
      throw InputError(at_line("transitions", lines.size()),
                       "the probability and the reward must be finite");
    }
    const auto is_finite = [](double reward) { return std::isfinite(reward); };
    if (row.parts.size() != keys.size() ||
        !std::all_of(row.parts.begin(), row.parts.end(), is_finite)) {
      throw InputError(at_line("transitions", lines.size()),
                       fmt::format("it needs a finite number for each of {} parts", keys.size()));
    }
  }
  // Starts that sum to 1 are kept to the bit, since a run's draws follow its world's contents.
  std::vector<double> start = checked_start(arrays);
  const bool sums_to_one = std::abs(std::accumulate(start.begin(), start.end(), 0.0) - 1) <= 1e-10;
  return build_mdp(valid_text(arrays.name), std::move(lines), std::move(names), std::move(start),
                   {"transitions"}, !sums_to_one);
}

MdpArrays arrays_of(const MdpFile& file) {
  const Mdp& mdp = file.mdp;
  const int named = static_cast<int>(file.names.states.size());
  MdpArrays arrays{.states = named,
                   .actions = mdp.actions(),
                   .start = {mdp.start().begin(), mdp.start().begin() + named},
                   .name = file.name,
                   .parts = file.names.parts,
                   .state_names = file.names.states,
                   .action_names = file.names.actions};
  for (MdpLine& line : file.lines()) {
    const auto [next, probability, reward] = line.outcome;
    arrays.transitions.push_back(
        {line.state, line.action, next, probability, reward, line.ends, std::move(line.parts)});
  }
  return arrays;
}

}  // namespace tacit
