#include "tacit/report.h"

#include <algorithm>

#include "core/stop_scope.h"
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

ReportResult report(const ReportRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.folders.empty()) throw InputError("report", "it needs a result folder");
  std::vector<std::filesystem::path> folders;
  for (const std::string& given : request.folders) {
    for (const std::filesystem::path& folder : result_folders(given)) folders.push_back(folder);
  }
  const std::filesystem::path home = request.folders.size() == 1 ? request.folders.front() : "";
  return write_report(folders, request.out.value_or(home / "report.html"), request, context);
}

}  // namespace tacit
