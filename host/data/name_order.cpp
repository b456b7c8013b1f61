#include "host/data/name_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "host/base/text.h"

namespace tacit {
namespace {

std::vector<int> order_of_names(const std::vector<std::string>& names) {
  std::vector<double> numbers;
  for (const std::string& name : names)
    numbers.push_back(std::fmin(parse_number(name).value_or(HUGE_VAL), HUGE_VAL));
  std::vector<int> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return std::tie(numbers[a], names[a]) < std::tie(numbers[b], names[b]);
  });
  return order;
}

}  // namespace

std::vector<int> sort_names(std::vector<std::string>& names) {
  std::vector<int> places(names.size());
  std::vector<std::string> sorted;
  for (const int index : order_of_names(names)) {
    places[index] = static_cast<int>(sorted.size());
    sorted.push_back(names[index]);
  }
  names = std::move(sorted);
  return places;
}

WorldOrder order_by_name(const Names& names) {
  WorldOrder order{order_of_names(names.states), order_of_names(names.actions)};
  std::vector<std::string> copied;
  for (const int state : names.copied) copied.push_back(names.states[state]);
  for (const int copy : order_of_names(copied))
    order.states.push_back(static_cast<int>(names.states.size()) + copy);
  return order;
}

MdpFile sorted_by_name(const MdpFile& file) {
  std::vector<MdpLine> lines = file.lines();
  lines.insert(lines.begin(), file.unused_lines.begin(), file.unused_lines.end());
  Names names{
      .states = file.names.states, .actions = file.names.actions, .parts = file.names.parts};
  const std::vector<int> states = sort_names(names.states);
  const std::vector<int> actions = sort_names(names.actions);
  std::vector<double> start(states.size());
  for (MdpLine& line : lines) {
    line.state = states[line.state];
    line.action = actions[line.action];
    line.outcome.next = states[line.outcome.next];
    start[line.state] = 1;
  }
  return build_mdp(file.name, std::move(lines), std::move(names), std::move(start), {file.name});
}

}  // namespace tacit
