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
  show(answer_of(report(request, console_context())), flags.json);
}

}  // namespace tacit
