#include "host/data/table/columns.h"

#include <algorithm>
#include <array>

#include "host/data/table/spelling.h"

namespace tacit {
namespace {

// Those of CRAAM, Minari, D4RL and Gymnasium, and the letters of a textbook.
const std::map<std::string, std::vector<std::string>>& column_aliases() {
  static const std::map<std::string, std::vector<std::string>> aliases = {
      {"state", {"idstatefrom", "idstate", "s", "observations", "observation", "obs"}},
      {"action", {"idaction", "a", "actions"}},
      {"next_state",
       {"idstateto", "s_next", "next.state", "next_observations", "next_observation", "next_obs"}},
      {"probability", {"p", "prob"}},
      {"reward", {"r", "rewards"}},
      {"terminal", {"terminated", "terminations", "terminals", "done", "dones", "is_done"}},
      {"truncated",
       {"truncation", "truncations", "is_truncated", "timeout", "timeouts", "time_out", "timed_out",
        "timelimit.truncated"}},
      {"episode", {"episode_id"}},
      {"propensity", {"pscore", "propensity_score"}},
      {"start", {}},
      {"user", {}},
      {"logit", {}},
      {"q", {}}};
  return aliases;
}

}  // namespace

void ColumnNames::apply(std::vector<std::string>& header) const {
  const auto holds = [](const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  const std::vector<std::string> typed = header;
  for (const auto& [ours, theirs] : renames) {
    const auto found = std::find(typed.begin(), typed.end(), column_key(theirs));
    if (found == typed.end()) continue;
    const std::string name = column_key(ours);
    // A column that had this name gives it up.
    std::replace(header.begin(), header.end(), name, "(" + name + ")");
    header[found - typed.begin()] = name;
  }
  for (const std::string& ours : with_aliases) {
    if (holds(header, ours)) continue;
    for (std::string& name : header) {
      if (holds(column_aliases().at(ours), name)) name = ours;
    }
  }
}

bool is_table_column(const std::string& name) {
  return column_aliases().contains(name) || name.starts_with("reward:");
}

bool names_a_person(std::string_view column) {
  constexpr std::array kPeople = {"user",    "username",  "subject",  "participant", "person",
                                  "patient", "household", "customer", "player",      "driver"};
  for (const std::string_view ending : {"_id", "id", "_name"}) {
    if (column.ends_with(ending)) column.remove_suffix(ending.size());
  }
  return std::find(kPeople.begin(), kPeople.end(), column) != kPeople.end();
}

}  // namespace tacit
