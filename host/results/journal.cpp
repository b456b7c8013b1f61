#include "host/results/journal.h"

#include "host/input/error.h"
#include "host/results/files.h"

namespace tacit {
namespace {

// The order of a study's grid axes does not change which run this is.
std::string identity_of(const Json& run) {
  std::map<std::string, std::string> sorted;
  for (const auto& item : run.items()) sorted[item.key()] = dump(item.value());
  std::string identity;
  for (const auto& [key, value] : sorted) identity += value + ',';
  return identity;
}

}  // namespace

Journal::Journal(std::filesystem::path path) : path_(std::move(path)) {
  if (std::ifstream earlier{path_, std::ios::binary}) {
    std::size_t number = 0;
    for (std::string line; std::getline(earlier, line) && !earlier.eof();) {
      ++number;
      const Json record = Json::parse(line, nullptr, false);
      if (!record.is_object() || !record.contains("run") || !record.contains("rows")) {
        throw InputError(at_line(path_, number),
                         "this record is damaged; delete the line to run it again");
      }
      offsets_[identity_of(record["run"])] = size_;
      size_ += static_cast<std::streamoff>(line.size()) + 1;
    }
    std::filesystem::resize_file(path_, size_);
  }
  file_.open(path_, std::ios::binary | std::ios::in | std::ios::app);
  if (!file_) throw_write_error(path_);
}

bool Journal::contains(const Json& run) const { return offsets_.contains(identity_of(run)); }

Json Journal::read(const Json& run) {
  std::string line;
  std::getline(file_.seekg(offsets_.at(identity_of(run))), line);
  return Json::parse(line);
}

void Journal::append(const Json& record) {
  const std::string line = dump(record) + '\n';
  const std::lock_guard lock(mutex_);
  if (!(file_ << line << std::flush)) throw_write_error(path_);
  offsets_[identity_of(record["run"])] = size_;
  size_ += static_cast<std::streamoff>(line.size());
}

}  // namespace tacit
