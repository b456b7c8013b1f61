#include "host/results/journal.h"

#include "host/input/error.h"
#include "host/results/files.h"

namespace tacit {

std::string run_label(const Json& run) {
  std::map<std::string, std::string> sorted;
  for (const auto& item : run.items()) sorted[item.key()] = to_text(item.value());
  std::string label;
  for (const auto& [key, value] : sorted) {
    if (!value.empty())
      label.append(label.empty() ? "" : ",").append(key).append("=").append(value);
  }
  // As it will read back from a file, where bytes that are not UTF-8 are replaced.
  return Json::parse(dump(label)).get<std::string>();
}

void each_record(const std::filesystem::path& path, const OnRecord& on_record) {
  std::ifstream file(path, std::ios::binary);
  std::size_t number = 0;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    ++number;
    const Json record = Json::parse(line, nullptr, false);
    if (!record.is_object() || !record.value("run", Json()).is_object() ||
        !record.contains("rows") || !record["rows"].is_array()) {
      throw InputError(at_line(path, number),
                       "this record is damaged; delete the line to run it again");
    }
    on_record(record, line.size() + 1);
  }
}

Journal::Journal(std::filesystem::path path) : path_(std::move(path)) {
  each_record(path_, [&](const Json& record, std::size_t bytes) {
    offsets_[run_label(record["run"])] = size_;
    size_ += static_cast<std::streamoff>(bytes);
  });
  if (exists(path_)) std::filesystem::resize_file(path_, size_);
  file_.open(path_, std::ios::binary | std::ios::in | std::ios::app);
  if (!file_) throw_write_error(path_);
}

bool Journal::contains(const Json& run) const { return offsets_.contains(run_label(run)); }

Json Journal::read(const Json& run) {
  std::string line;
  std::getline(file_.seekg(offsets_.at(run_label(run))), line);
  return Json::parse(line);
}

void Journal::append(const Json& record) {
  const std::string line = dump(record) + '\n';
  const std::lock_guard lock(mutex_);
  // A failed stream stays failed, so nothing can follow a line that a full disk cut short.
  if (!(file_.seekp(0, std::ios::end) << line << std::flush)) throw_write_error(path_);
  offsets_[run_label(record["run"])] = size_;
  size_ += static_cast<std::streamoff>(line.size());
}

}  // namespace tacit
