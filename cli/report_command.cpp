// tacit report.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {

void run_report_command(const ReportFlags& flags) {
  ReportRequest request{flags.folders,
                        flags.out,
                        flags.average == "iqm" ? Average::kInterquartileMean : Average::kMean,
                        {},
                        flags.compare,
                        parse_renames(flags.renames)};
  if (flags.x && flags.y) request.plot = CustomPlot{*flags.x, *flags.y, flags.by.value_or("")};
  Context context = console_context();
  context.encoding = flags.encoding;
  show(answer_of(report(request, context)), flags.json);
}

}  // namespace tacit
