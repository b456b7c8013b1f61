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
  // Axes of the grid. For each method, world and epsilon, their best values are chosen on the first
  // half of the seeds, and are reported on the others.
  std::vector<std::string> best = {};
  std::optional<std::string> latex = {};  // A file for the results as a booktabs table.
};

// The request's own plot, for another program to draw.
struct Plot {
  std::string x_label, y_label;
  std::string x_scale, y_scale;  // "linear" or "log"; for x also "names".
  std::string caption;
  // Its columns are panel, line, colour, x, y, y_low, y_high and seeds. A level line has no x.
  Table points;
};

struct ReportResult {
  std::string report;
  std::vector<std::string> findings = {};
  std::vector<std::string> figures = {};  // Their files.
  // With `best` or `latex`, for each folder: a row per world, method, epsilon and setting.
  std::vector<Table> tables = {};
  std::optional<Plot> plot = {};
};

ReportResult report(const ReportRequest& request, const Context& context = {});

}  // namespace tacit
