#include "host/sweep/results/journal.h"

#include <algorithm>
#include <map>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/parallel.h"
#include "host/sweep/results/upgrade.h"

namespace tacit {
namespace {

bool is_record(const Json& record) {
  return record.contains("run") && record["run"].is_object() && record.contains("rows") &&
         record["rows"].is_array() && !record["rows"].empty() &&
         std::all_of(record["rows"].begin(), record["rows"].end(), std::mem_fn(&Json::is_object));
}

}  // namespace

Json parse_record(std::string_view line) {
  Json record = parse_json(line);
  upgrade_stored(record);
  return record;
}

Json parse_rows(std::string_view line) {
  const std::size_t rows_end = line.find("}],\"");
  const bool is_one_record = line.ends_with('}') && line.find("{\"run\":", 1) == std::string::npos;
  if (rows_end != std::string::npos && is_one_record) {
    Json head = parse_record(std::string(line.substr(0, rows_end)) + "}]}");
    if (is_record(head)) return head;
  }
  return parse_record(line);
}

std::string run_label(const Json& run) {
  std::map<std::string, std::string> sorted;
  for (const auto& item : run.items()) sorted[item.key()] = to_text(item.value());
  std::string label;
  for (const auto& [key, value] : sorted) {
    if (!value.empty())
      label.append(label.empty() ? "" : ",").append(key).append("=").append(value);
  }
  return label;
}

void each_record(const std::filesystem::path& path, const OnRecord& on_record, int threads,
                 Json (*parse)(std::string_view)) {
  constexpr std::size_t kBytesAtOnce = 1U << 20U;
  std::ifstream file(path, std::ios::binary);
  std::size_t number = 0;
  while (file.good()) {
    std::vector<std::string> lines;
    std::size_t bytes = 0;
    for (std::string line; bytes < kBytesAtOnce && std::getline(file, line) && !file.eof();) {
      bytes += lines.emplace_back(line).size() + 1;
    }
    map_in_order(
        lines.size(), threads, [&](std::size_t i) { return parse(lines[i]); },
        [&](std::size_t i, const Json& record) {
          ++number;
          if (!is_record(record)) {
            const std::string cause = nests_too_deep(lines[i]) ? " (" + too_deep() + ")"
                                      : record.contains("run") ? " (it has no rows)"
                                                               : "";
            throw InputError(at_line(path, number), "this record is damaged" + cause +
                                                        "; delete the line to run it again");
          }
          on_record(record, lines[i].size() + 1);
        });
  }
}

OnRecord refusing_repeats(const std::filesystem::path& path, OnRecord on_record) {
  return [path, on_record = std::move(on_record),
          lines = std::unordered_map<std::string, std::size_t>()](const Json& record,
                                                                  std::size_t bytes) mutable {
    const std::size_t line = lines.size() + 1;
    if (const auto [first, is_new] = lines.emplace(run_label(record["run"]), line); !is_new) {
      throw InputError(at_line(path, line), "this record repeats the run of line " +
                                                std::to_string(first->second) +
                                                "; delete one of the two");
    }
    on_record(record, bytes);
  };
}

Journal::Journal(std::filesystem::path path) : path_(std::move(path)) {
  each_record(path_, [&](const Json& record, std::size_t bytes) {
    offsets_[run_label(record["run"])] = size_;
    size_ += static_cast<std::streamoff>(bytes);
  });
  if (exists(path_)) std::filesystem::resize_file(path_, size_);
  open_to_append(end_, path_);
  file_.open(path_, std::ios::binary);
  if (!file_) throw_write_error(path_);
}

bool Journal::contains(const std::string& label) const { return offsets_.contains(label); }

std::vector<std::string> Journal::labels() const {
  std::map<std::streamoff, std::string> in_order;
  for (const auto& [label, offset] : offsets_) in_order[offset] = label;
  std::vector<std::string> labels;
  for (auto& [offset, label] : in_order) labels.push_back(std::move(label));
  return labels;
}

std::string Journal::line(const std::string& label) {
  const std::lock_guard lock(mutex_);
  std::string line;
  std::getline(file_.seekg(offsets_.at(label)), line);
  return line;
}

void Journal::append(const Json& record) {
  const std::string line = record.dump() + '\n';
  const std::lock_guard lock(mutex_);
  // A failed stream stays failed, so nothing can follow a line that a full disk cut short.
  if (!(end_ << line)) throw_write_error(path_);
  offsets_[run_label(record["run"])] = size_;
  size_ += static_cast<std::streamoff>(line.size());
}

}  // namespace tacit
