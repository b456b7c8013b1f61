#include "privacy/episodes.h"

#include <algorithm>

namespace tacit {

void Episodes::drop_variable(const std::string& name) {
  const auto found = std::find(variables.begin(), variables.end(), name);
  if (found == variables.end()) return;
  const std::size_t place = found - variables.begin();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < observations.size(); ++i) {
    if (i % variables.size() != place) observations[kept++] = observations[i];
  }
  observations.resize(kept);
  variables.erase(found);
}

void Episodes::add_episode(std::string name, const std::vector<double>& states) {
  Episode episode{std::move(name), {}};
  for (std::size_t step = 0; step < states.size() / variables.size(); ++step) {
    if (step > 0) episode.transitions.push_back(times.size() - 1);
    times.push_back(static_cast<double>(step));
  }
  observations.insert(observations.end(), states.begin(), states.end());
  if (!episode.transitions.empty()) episodes.push_back(std::move(episode));
}

bool Episodes::read_batch(const StepSource& source) {
  constexpr int kBatchRows = 1 << 12;
  users.clear();
  endings.clear();
  for (auto* column :
       {&times, &observations, &next_observations, &actions, &rewards, &propensities})
    column->clear();
  int rows = 0;
  while (rows < kBatchRows && source(*this)) ++rows;
  return rows > 0;
}

}  // namespace tacit
