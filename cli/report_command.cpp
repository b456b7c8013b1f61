// tacit report.

#include <fmt/format.h>

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/names.h"
#include "cli/table.h"
#include "tacit/report.h"

namespace tacit {

void run_report_command(const ReportFlags& flags) {
  ReportRequest request{flags.folders,
                        flags.out,
                        flags.average == "iqm" ? Average::kInterquartileMean : Average::kMean,
                        {},
                        flags.compare,
                        parse_renames(flags.renames)};
  if (flags.x && flags.y) request.plot = CustomPlot{*flags.x, *flags.y, flags.by.value_or("")};
  const ReportResult result = report(request, console_context());
  if (flags.json) {
    return print_json({{"report", valid_text(result.report)},
                       {"findings", result.findings},
                       {"figures", json_paths(result.figures)}});
  }
  for (const std::string& finding : result.findings) print(wrapped(finding) + "\n\n");
  print(fmt::format("The report, with {} figures: {}\n", result.figures.size(), result.report));
}

}  // namespace tacit
