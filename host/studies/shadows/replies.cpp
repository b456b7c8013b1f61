#include "host/studies/shadows/replies.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/text.h"
#include "host/data/table/spelling.h"
#include "irl/net_traits.h"

namespace tacit {
namespace {

// Logits without names are for the actions 0, 1 and so on, or else for the space's in sorted order.
std::vector<std::string> names_of_logits(std::size_t width, const ActionSpace& space,
                                         const std::string& place) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < width; ++i) names.push_back(std::to_string(i));
  if (std::ranges::all_of(space.names, [&](const std::string& name) {
        return std::ranges::count(names, name) > 0;
      }))
    return names;
  if (width != space.names.size()) {
    throw InputError(place, fmt::format("it gives {} logits for an observation, and there are {} "
                                        "actions",
                                        width, space.names.size()));
  }
  names = space.names;
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(parse_number(name).value_or(HUGE_VAL), name);
  });
  return names;
}

// Turns each action into its place among the names that it returns.
std::vector<std::string> names_of_choices(std::vector<double>& actions) {
  std::vector<double> distinct = actions;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (double& action : actions)
    action = static_cast<double>(std::ranges::lower_bound(distinct, action) - distinct.begin());
  std::vector<std::string> names;
  for (const double action : distinct) names.push_back(fmt::format("{}", action + 0.0));
  return names;
}

int place_in_space(const std::string& name, const ActionSpace& space) {
  auto found = std::ranges::find(space.names, spelling_of(name));
  if (found == space.names.end()) found = std::ranges::find(space.names, name_key(name), name_key);
  // A function's true and false arrive as numbers.
  if (found == space.names.end() && (name == "0" || name == "1")) {
    found = std::ranges::find_if(space.names, [&](const std::string& own) {
      return lower_case(own) == (name == "1" ? "true" : "false");
    });
  }
  return found == space.names.end() ? -1 : static_cast<int>(found - space.names.begin());
}

}  // namespace

PolicyReply reply_of_net(const PlainNet& policy, std::span<const float> inputs) {
  const std::vector<float> outputs = net_outputs(policy.net, policy.parameters, inputs);
  PolicyReply reply{{outputs.begin(), outputs.end()}};
  const auto& [low, high] = policy.box;
  for (std::size_t i = 0; i < outputs.size() && !low.empty(); ++i) {
    const double output = policy.head == HeadKind::kSquashed ? std::tanh(outputs[i]) : outputs[i];
    reply.numbers[i] = std::lerp(1.0 * low[i % low.size()], 1.0 * high[i % low.size()],
                                 (std::clamp(output, -1.0, 1.0) + 1) / 2);
  }
  return reply;
}

CheckedReply::CheckedReply(PolicyReply reply, bool gives_logits, std::size_t rows,
                           const ActionSpace& space, const std::string& place)
    : numbers_(std::move(reply.numbers)),
      gives_logits_(gives_logits),
      width_(numbers_.size() / rows),
      indices_(space.names.size(), -1) {
  constexpr std::size_t kMostNamed = 4096;
  const bool is_continuous = space.names.empty();
  if (is_continuous && (gives_logits || !reply.names.empty()))
    throw InputError(place, "it chooses among a few actions, and the actions here are continuous");
  const std::size_t width = is_continuous         ? space.numbers
                            : !gives_logits       ? 1
                            : reply.names.empty() ? std::max<std::size_t>(width_, 1)
                                                  : reply.names.size();
  if (numbers_.size() != rows * width) {
    throw InputError(place, fmt::format("it gave {} numbers for {} observations, and each needs {}",
                                        numbers_.size(), rows, width));
  }
  for (double& number : numbers_) {
    if (gives_logits && number == -HUGE_VAL) number = -1e30;
    if (!std::isfinite(number)) throw InputError(place, "it gave a number that is not finite");
  }
  if (is_continuous) return;
  if (reply.names.empty())
    reply.names = gives_logits ? names_of_logits(width, space, place) : names_of_choices(numbers_);
  const auto is_no_place = [&](double number) {
    return number < 0 || number >= static_cast<double>(reply.names.size());
  };
  if (reply.names.size() > kMostNamed ||
      (!gives_logits && std::ranges::any_of(numbers_, is_no_place)))
    throw InputError(place, "its actions are not among a few, and the actions here are");
  for (const std::string& name : reply.names) {
    const int action = actions_.emplace_back(place_in_space(name, space));
    if (action >= 0) indices_[action] = static_cast<int>(actions_.size()) - 1;
  }
  if (std::ranges::max(actions_) < 0) {
    throw InputError(place, fmt::format("its actions are such as {}, and those here are such as {}",
                                        quote(reply.names.front()), quote(space.names.front())));
  }
}

int CheckedReply::choice(std::size_t row) const {
  const std::span<const double> own = numbers(row);
  return actions_[gives_logits_ ? std::ranges::max_element(own) - own.begin()
                                : static_cast<std::ptrdiff_t>(own.front())];
}

double CheckedReply::surprise(std::size_t row, int action) const {
  constexpr double kMostSurprise = 30;
  if (indices_[action] < 0) return kMostSurprise;
  const std::span<const double> logits = numbers(row);
  // Summing the rivals alone keeps a tiny surprise from rounding to 0.
  double rivals = 0;
  for (int i = 0; i < std::ssize(logits); ++i)
    rivals += i == indices_[action] ? 0 : std::exp(logits[i] - logits[indices_[action]]);
  return std::min(std::log1p(rivals), kMostSurprise);
}

}  // namespace tacit
