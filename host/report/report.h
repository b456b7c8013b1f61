// One HTML page that needs nothing else, and each of its figures as an SVG file beside it.
#pragma once

#include <filesystem>
#include <optional>

#include "host/report/section.h"
#include "host/schedule/scheduler.h"

namespace tacit {

struct ReportOptions {
  Average average = Average::kMean;
  std::optional<CustomPlot> plot = {};
  std::optional<std::string> compare = {};  // A file of published figures.
  int threads = available_threads();
};

struct Report {
  std::vector<std::string> findings;
  std::vector<std::string> figures;  // Their files.
};

// Throws InputError before anything is written, also where `out` is a file but no report.
Report write_report(const std::vector<std::filesystem::path>& folders,
                    const std::filesystem::path& out, const ReportOptions& options = {});

}  // namespace tacit
