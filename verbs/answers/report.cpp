#include <fmt/format.h>

#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"

namespace tacit {

Answer answer_of(const ReportResult& result) {
  std::string text;
  for (const std::string& finding : result.findings) text += wrapped(finding) + "\n\n";
  return {{{"report", valid_text(result.report)},
           {"findings", result.findings},
           {"figures", json_paths(result.figures)}},
          text + fmt::format("The report, with {} figures: {}\n", result.figures.size(),
                             result.report)};
}

}  // namespace tacit
