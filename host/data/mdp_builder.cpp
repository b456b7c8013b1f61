#include "host/data/mdp_builder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/data/table/name_index.h"

namespace tacit {
namespace {

// For a message, where a slip of case may have split one name's rows.
std::string hint_at_alike(const Names& names) {
  const auto states = alike_names(names.states, "states");
  const auto alike = states ? states : alike_names(names.actions, "actions");
  return alike ? "; " + *alike : "";
}

// The possible outcomes of each state and action. A state lacks an action that has none.
std::vector<std::vector<const MdpLine*>> checked_rows(std::vector<MdpLine>& lines,
                                                      const Names& names, const Origin& origin) {
  const std::size_t actions = names.actions.size();
  if (names.states.size() * actions > kMaxStateActions) {
    throw InputError(origin.name,
                     fmt::format("states times actions is at most {}", kMaxStateActions));
  }
  std::vector<std::vector<const MdpLine*>> rows(names.states.size() * actions);
  std::vector<double> sums(rows.size(), 0.0);
  const auto is_too_large = [](double reward) { return std::abs(reward) > kMaxReward; };
  for (const MdpLine& line : lines) {
    if (line.outcome.probability < 0) {
      throw InputError(origin.at(line.line),
                       fmt::format("state {} and action {} have the negative probability {}",
                                   quote(names.states[line.state]),
                                   quote(names.actions[line.action]), line.outcome.probability));
    }
    if (is_too_large(line.outcome.reward) ||
        std::any_of(line.parts.begin(), line.parts.end(), is_too_large))
      throw InputError(origin.at(line.line), "a reward is at most 1e9 in size");
    if (line.outcome.probability == 0) continue;
    rows[line.state * actions + line.action].push_back(&line);
    sums[line.state * actions + line.action] += line.outcome.probability;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].empty() || std::abs(sums[row] - 1) <= kSumTolerance) continue;
    throw InputError(
        origin.at(rows[row].front()->line),
        fmt::format("the probabilities of state {} and action {} sum to {:.6g}, not 1{}",
                    quote(names.states[row / actions]), quote(names.actions[row % actions]),
                    sums[row], hint_at_alike(names)));
  }
  for (MdpLine& line : lines) {
    const double sum = sums[line.state * actions + line.action];
    if (sum > 0 && std::abs(sum - 1) > 1e-12) line.outcome.probability /= sum;
  }
  return rows;
}

}  // namespace

MdpFile build_mdp(const std::string& name, std::vector<MdpLine> lines, Names names,
                  std::vector<double> start, const Origin& origin, bool scales_start) {
  const auto rows = checked_rows(lines, names, origin);
  const double total = std::accumulate(start.begin(), start.end(), 0.0);
  if (!(total > 0 && total < HUGE_VAL)) {
    throw InputError(origin.name, "the start weights must have a sum that is above 0 and finite");
  }
  for (double& weight : start) weight /= scales_start ? total : 1;
  const int states = static_cast<int>(names.states.size());
  const int actions = static_cast<int>(names.actions.size());

  // A state that episodes only ever end in is terminal, whatever its rows say. One that they also
  // pass through gets a terminal copy.
  std::vector<bool> ended_in(states);
  std::vector<bool> passed(states);
  std::vector<bool> acts(states);
  for (const MdpLine& line : lines) {
    if (line.outcome.probability == 0) continue;
    (line.ends ? ended_in : passed)[line.outcome.next] = true;
    acts[line.state] = true;
  }
  std::vector<bool> live(states);
  std::vector<int> ending(states);
  for (int state = 0; state < states; ++state) {
    if (start[state] > 0 && !acts[state]) {
      throw InputError(origin.name,
                       fmt::format("state {} is a start, but all its probabilities are 0",
                                   quote(names.states[state])));
    }
    live[state] = acts[state] && (!ended_in[state] || passed[state] || start[state] > 0);
    const bool needs_copy = live[state] && ended_in[state];
    ending[state] = needs_copy ? states + static_cast<int>(names.copied.size()) : state;
    if (needs_copy) names.copied.push_back(state);
  }

  start.resize(states + names.copied.size(), 0.0);
  const auto paying = [&](auto reward_of) {
    Mdp mdp(actions, 0, start);
    for (int row = 0; row < mdp.states() * actions; ++row) {
      std::vector<Successor> outcomes;
      if (row / actions < states && live[row / actions]) {
        for (const MdpLine* line : rows[row]) {
          const int next = line->outcome.next;
          outcomes.push_back(
              {line->ends ? ending[next] : next, line->outcome.probability, reward_of(*line)});
        }
      }
      mdp.add_row(std::move(outcomes));
    }
    return mdp;
  };
  Mdp mdp = paying([](const MdpLine& line) { return line.outcome.reward; });
  std::vector<std::vector<double>> parts(names.parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Mdp alone = paying([&](const MdpLine& line) { return line.parts[part]; });
    for (const Successor& outcome : alone.all_outcomes()) parts[part].push_back(outcome.reward);
  }
  std::vector<bool> has_rows;
  for (const auto& row : rows) has_rows.push_back(!row.empty());
  const bool gives_starts = std::any_of(
      lines.begin(), lines.end(), [](const MdpLine& line) { return !std::isnan(line.start); });
  std::erase_if(lines, [&](const MdpLine& line) {
    return gives_starts || live[line.state] || line.outcome.probability == 0;
  });
  lines.shrink_to_fit();
  return {name,
          std::move(mdp),
          std::move(names),
          std::move(parts),
          std::move(lines),
          std::move(has_rows)};
}

int MdpFile::written_action(int state, int action) const {
  const auto has = [&](int other) { return has_rows[state * mdp.actions() + other]; };
  if (has(action)) return action;
  for (int other = 0; other < mdp.actions(); ++other) {
    if (has(other) && (!has(action) || names.actions[other] < names.actions[action]))
      action = other;
  }
  return action;
}

std::vector<MdpLine> MdpFile::lines() const {
  std::vector<MdpLine> all;
  for (const int row : mdp.offered_rows()) {
    for (const auto& [next, probability, reward] : mdp.outcomes(row)) {
      const Successor named{names.named_state(next), probability, reward};
      MdpLine line{row / mdp.actions(), row % mdp.actions(), named, mdp.is_terminal(next), NAN, 1};
      for (const std::vector<double>& part : parts) line.parts.push_back(part[all.size()]);
      all.push_back(std::move(line));
    }
  }
  return all;
}

Mdp MdpFile::weighted(std::span<const double> weights) const {
  std::vector<double> rewards;
  for (const Successor& outcome : mdp.all_outcomes()) rewards.push_back(outcome.reward);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t i = 0; i < rewards.size(); ++i) rewards[i] += weights[part] * parts[part][i];
  }
  return mdp.with_outcome_rewards(rewards);
}

}  // namespace tacit
