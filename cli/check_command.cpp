// tacit check.

#include "cli/console.h"
#include "cli/flags.h"
#include "host/base/text.h"

namespace tacit {
namespace {

std::vector<WeightRange> ranges_of(const std::vector<std::string>& flags) {
  std::vector<WeightRange> ranges;
  for (const auto& [name, text, place] : named_items("--ranges", flags, "NAME=LOW:HIGH")) {
    const std::vector<std::string_view> ends = split(text, ':');
    if (ends.size() != 2) throw InputError(place, "write NAME=LOW:HIGH");
    ranges.push_back({name, number_in(ends[0], place), number_in(ends[1], place)});
  }
  return ranges;
}

}  // namespace

void run_check_command(const CheckFlags& flags) {
  const PolicyInput policy = policy_of(flags.policy, "check");
  const CheckRequest request{world_of(flags.world, flags.compute),
                             policy,
                             flags.decoys,
                             flags.attacks,
                             flags.out,
                             {},
                             ranges_of(flags.ranges)};
  show(answer_of(request, check(request, context_of(flags.compute))), flags.compute.json);
}

}  // namespace tacit
