#include "host/report/study_leak.h"

#include <algorithm>

#include "host/base/error.h"
#include "host/data/name_order.h"
#include "host/report/lines.h"
#include "irl/check/decoy_test.h"

namespace tacit {
namespace {

constexpr std::size_t kMostTestedWorlds = 24;
constexpr std::size_t kMostTestedRuns = 32;

// The share of the runs that take each action. It has none if every run failed.
SeenPolicy mean_policy(const Results& results, const Rows& rows, const Mdp& mdp,
                       std::size_t named_states) {
  std::vector<Policy> policies;
  for (const Rows& own : some_values(results.rows, rows, "run", kMostTestedRuns)) {
    const Json policy = results.record_of(own[0]).value("policy", Json());
    if (policy.is_null()) continue;
    const auto is_action = [&](const Json& action) {
      return action.is_number_unsigned() && action < mdp.actions();
    };
    if (!policy.is_array() || policy.size() < named_states ||
        !std::all_of(policy.begin(), policy.end(), is_action)) {
      throw InputError(
          results.folder / "runs.jsonl",
          results.record_name(own[0]) + " is damaged: its policy does not fit its world");
    }
    // The folder's copy of a world may lack a terminal copy that nothing could enter.
    policies.emplace_back(policy.get<Policy>()).resize(mdp.states());
  }
  if (policies.empty()) return {};
  SeenPolicy mean{policies[0], std::vector<double>(policies[0].size() * mdp.actions())};
  for (const Policy& policy : policies) {
    for (int state = 0; state < mdp.states(); ++state)
      mean.probabilities[state * mdp.actions() + policy[state]] += 1.0 / std::ssize(policies);
  }
  return mean;
}

}  // namespace

double study_leak_p_value(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  const Context quiet{.threads = results.context.threads, .stop = results.context.stop};
  PooledDecoyTest test;
  for (const Rows& own : some_values(frame, rows, "map", kMostTestedWorlds)) {
    const std::string name = frame.text(own[0], "map");
    const auto source =
        std::find_if(results.worlds.begin(), results.worlds.end(),
                     [&](const WorldSource& world) { return world.name() == name; });
    if (source == results.worlds.end()) continue;
    const Mdp mdp = source->mdp(world_rules(results.settings_of(own[0])));
    const Names names = source->names();
    const SeenPolicy seen = mean_policy(results, own, mdp, names.states.size());
    if (!seen.policy.empty()) test.add(mdp, order_by_name(names), seen, quiet);
  }
  return test.p_value();
}

}  // namespace tacit
