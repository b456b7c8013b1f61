// tacit report: one HTML page that needs nothing else, and each of its figures as an SVG file.
#pragma once

#include <optional>
#include <vector>

#include "tacit/context.h"
#include "tacit/value.h"

namespace tacit {

enum class Average { kMean, kInterquartileMean };

// Column `y` against the study's axis `x`, with a line for each value of `by`.
struct CustomPlot {
  std::string x, y;
  std::string by = {};
};

struct ReportRequest {
  std::vector<std::string> folders;     // A folder of result folders stands for them all.
  std::optional<std::string> out = {};  // By default report.html, in the folder if there is one.
  Average average = Average::kMean;
  std::optional<CustomPlot> plot = {};
  std::optional<std::string> compare = {};  // A file of published figures.
  Renames renames = {};                     // Of its columns.
};

struct ReportResult {
  std::string report;
  std::vector<std::string> findings = {};
  std::vector<std::string> figures = {};  // Their files.
};

ReportResult report(const ReportRequest& request, const Context& context = {});

}  // namespace tacit
