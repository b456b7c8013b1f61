// tacit report.
#include <algorithm>

#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/report/report.h"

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

int run_report_command(const ReportFlags& flags) {
  std::vector<std::filesystem::path> folders;
  for (const std::string& given : flags.folders) {
    for (const std::filesystem::path& folder : result_folders(given)) folders.push_back(folder);
  }
  ReportOptions options{
      flags.average == "iqm" ? Average::kInterquartileMean : Average::kMean, {}, flags.compare};
  if (flags.x && flags.y) options.plot = CustomPlot{*flags.x, *flags.y, flags.by.value_or("")};
  const std::string out = flags.out.value_or(
      std::filesystem::path(flags.folders.size() == 1 ? flags.folders.front() : "") /
      "report.html");
  const Report report = write_report(folders, out, options);
  if (flags.json) {
    print_json({{"report", out}, {"findings", report.findings}, {"figures", report.figures}});
    return 0;
  }
  for (const std::string& finding : report.findings) print(wrapped(finding) + "\n\n");
  print(fmt::format("The report, with {} figures: {}\n", report.figures.size(), out));
  return 0;
}

}  // namespace tacit
