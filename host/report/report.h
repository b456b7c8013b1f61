// One HTML page that needs nothing else, and each of its figures as an SVG file beside it.
#pragma once

#include <filesystem>

#include "host/base/json.h"
#include "tacit/report.h"

namespace tacit {

struct WrittenReport {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::vector<std::string> findings;
  std::vector<std::string> figures;  // Their files.
  std::vector<Json> tables;          // The result_rows of each folder that was tuned or tabled.
  Json plot;                         // The request's own plot, as describe_chart gives it.
};

// Of the request it reads only how to draw. Throws InputError before anything is written, also
// where `out` is a file but no report.
WrittenReport write_report(const std::vector<std::filesystem::path>& folders,
                           const std::filesystem::path& out, const ReportRequest& options,
                           const Context& context);

}  // namespace tacit
