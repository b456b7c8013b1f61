// tacit sweep, tacit demo and tacit merge.

#include "cli/console.h"
#include "cli/flags.h"
#include "host/base/text.h"
#include "verbs/values.h"

namespace tacit {
namespace {

Shard parse_shard(const Given& text) {
  if (!text) return {};
  const auto parts = split(*text, '/');
  const double index = parse_number(trim(parts.front())).value_or(-1);
  const double count = parts.size() == 2 ? parse_number(trim(parts[1])).value_or(0) : 0;
  return checked_shard(index, count, "--shard " + *text);
}

void show_part_of_demo(const SweepResult& result) {
  print("The " + result.study + " study: " + runs_in_words(result));
}

}  // namespace

void run_sweep_command(const SweepFlags& flags) {
  SweepRequest request{flags.study, flags.out,
                       overrides_of({.map = {},
                                     .overrides = flags.overrides,
                                     .weights = flags.weights,
                                     .renames = flags.renames},
                                    {}),
                       parse_shard(flags.shard), flags.mix_builds};
  request.force = flags.force;
  const Context context = context_of(flags.compute);
  show(flags.dry_run ? answer_of(dry_run(request, context)) : answer_of(sweep(request, context)),
       flags.compute.json);
}

void run_demo_command(const SweepFlags& flags) {
  const DemoResult result =
      demo({flags.out, flags.mix_builds, flags.compute.json ? nullptr : show_part_of_demo},
           context_of(flags.compute));
  show(answer_of(result), flags.compute.json);
}

void run_merge_command(const MergeFlags& flags) {
  show(answer_of(merge(flags.request, console_context())), flags.json);
}

}  // namespace tacit
