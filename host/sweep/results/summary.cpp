#include "host/sweep/results/summary.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

void count_if(Json& head, const std::string& name, bool condition) {
  head[name] = head.value(name, 0) + (condition ? 1 : 0);
}

}  // namespace

double median_of(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Summary::add(const Json& row) {
  Json head;
  for (const std::string& name : plan_.groups) head[name] = row.value(name, Json());
  const auto [place, is_new] = index_.try_emplace(head.dump(), groups_.size());
  const std::size_t means = plan_.means.size();
  if (is_new) groups_.push_back({head, std::vector<double>(means), std::vector<int>(means)});

  Group& group = groups_[place->second];
  count_if(group.head, "runs", true);
  count_if(group.head, "failed", is_failure(row));
  for (const std::string& name : plan_.counts)
    count_if(group.head, name, row.value(name, Json()) == true);
  for (std::size_t i = 0; i < means; ++i) {
    const Json cell = row.value(plan_.means[i], Json());
    if (cell.is_null()) continue;
    group.sums[i] += to_double(cell);
    ++group.defined[i];
  }
  for (const std::string& name : plan_.medians) {
    const Json cell = row.value(name, Json());
    if (!cell.is_null()) group.samples[name].push_back(to_double(cell));
  }
}

Json Summary::rows() const {
  Json rows = Json::array();
  for (const Group& group : groups_) {
    Json row = group.head;
    for (std::size_t i = 0; i < plan_.means.size(); ++i) {
      row[plan_.means[i]] =
          group.defined[i] > 0 ? json_number(group.sums[i] / group.defined[i]) : Json();
    }
    for (const std::string& name : plan_.medians) row[name] = nullptr;
    for (const auto& [name, values] : group.samples) row[name] = json_number(median_of(values));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace tacit
