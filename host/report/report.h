// One HTML page that needs nothing else, and each of its figures as an SVG file beside it.
#pragma once

#include <filesystem>

#include "tacit/report.h"

namespace tacit {

// Of the request it reads only how to draw. Throws InputError before anything is written, also
// where `out` is a file but no report.
ReportResult write_report(const std::vector<std::filesystem::path>& folders,
                          const std::filesystem::path& out, const ReportRequest& options,
                          const Context& context);

}  // namespace tacit
