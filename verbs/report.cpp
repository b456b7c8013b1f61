#include "tacit/report.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/report/report.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/values.h"
#include "verbs/verb.h"

namespace tacit {
namespace {

// A folder of result folders, as `tacit demo` makes, stands for them all.
std::vector<std::filesystem::path> result_folders(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> inner;
  std::error_code ignored;
  if (exists(folder / "manifest.json", ignored)) return {folder};
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (exists(entry.path() / "manifest.json", ignored)) inner.push_back(entry.path());
  }
  std::sort(inner.begin(), inner.end());
  if (inner.empty()) return {folder};
  return inner;
}

}  // namespace

ReportResult report(const ReportRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.folders.empty()) throw InputError("report", "it needs a result folder");
  std::vector<std::filesystem::path> folders;
  for (const std::string& given : request.folders) {
    for (const std::filesystem::path& folder : result_folders(given)) folders.push_back(folder);
  }
  const std::filesystem::path home = request.folders.size() == 1 ? request.folders.front() : "";
  const std::string out = request.out.value_or(home / "report.html");
  const WrittenReport written = write_report(folders, out, request, context);
  ReportResult result{out, written.findings, written.figures};
  for (const Json& rows : written.tables) result.tables.push_back(as_table(rows));
  if (const Json& plot = written.plot; !plot.is_null()) {
    result.plot = {to_text(plot["x_label"]), to_text(plot["y_label"]), to_text(plot["x_scale"]),
                   to_text(plot["y_scale"]), to_text(plot["caption"]), as_table(plot["points"])};
  }
  return result;
}

namespace {

Json plot_fields(const Plot& plot) {
  return {{"x_label", plot.x_label}, {"y_label", plot.y_label}, {"x_scale", plot.x_scale},
          {"y_scale", plot.y_scale}, {"caption", plot.caption}, {"points", as_rows(plot.points)}};
}

Answer answer_of(const ReportResult& result, const ReportRequest& request) {
  std::string text;
  for (const std::string& finding : result.findings) text += wrapped(finding) + "\n\n";
  Json tables = Json::array();
  for (const Table& table : result.tables) tables.push_back(as_rows(table));
  if (request.latex) text += "The table: " + *request.latex + "\n";
  return {{{"report", valid_text(result.report)},
           {"findings", result.findings},
           {"figures", json_paths(result.figures)},
           {"tables", tables},
           {"plot", result.plot ? plot_fields(*result.plot) : Json()}},
          text + fmt::format("The report, with {} figures: {}\n", result.figures.size(),
                             result.report)};
}

Answer run_report(Arguments& given, const Context& context) {
  auto request = given.request<ReportRequest>(context);
  if (given.has("x")) given.fill(request.plot.emplace());
  if (given.value("average") == "iqm") request.average = Average::kInterquartileMean;
  return answer_of(report(request, context), request);
}

Json checked_average(const Json& given, const std::string& /*place*/) {
  const auto name = typed<std::string>(given, "--average");
  if (name == "mean" || name == "iqm") return name;
  throw InputError("--average", unknown("average", name, {"mean", "iqm"}));
}

}  // namespace

Verb report_verb() {
  return {
      "report",
      "Write one HTML page, and each figure as SVG",
      "results/reward --x dqn.clip --y correlation --by method",
      {option("folders", "Result folders", &ReportRequest::folders).positional(),
       option("out", "The page", &ReportRequest::out)
           .by_default("report.html, in the folder if there is one"),
       option("x", "Also plot against this axis of the study", &CustomPlot::x).needs({"y"}),
       option("y", "The column to plot", &CustomPlot::y).needs({"x"}),
       option("by", "Draw a line for each value of this column", &CustomPlot::by).needs({"x"}),
       option("best",
              "Choose these axes of the grid on half of the seeds, and report on the others",
              &ReportRequest::best)
           .shaped("KEY,..."),
       option("latex", "Also write the results to this file, as a booktabs table",
              &ReportRequest::latex)
           .shaped("FILE"),
       option("compare", "CSV of published figures: size,method,epsilon,...",
              &ReportRequest::compare),
       rename_option().sets(&ReportRequest::renames).needs({"compare"}),
       Option{"average", Takes::kText, "The mean, or the interquartile mean", "mean|iqm", "mean"}
           .checked_by(checked_average),
       encoding_option()},
      run_report};
}

}  // namespace tacit
