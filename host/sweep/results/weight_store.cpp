#include "host/sweep/results/weight_store.h"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "host/base/checksum.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/parallel.h"
#include "host/sweep/results/safetensors.h"

namespace tacit {
namespace {

constexpr std::size_t kRunsPerFile = 1000;

std::size_t bytes_in(const Json& layout) {
  std::size_t floats = 0;
  for (const Json& tensor : layout) floats += floats_in(tensor.at(1));
  return sizeof(float) * floats;
}

}  // namespace

std::string checksum_of(const std::vector<Tensor>& tensors) {
  Checksum checksum;
  for (const Tensor& tensor : tensors) checksum.add(std::as_bytes(std::span(tensor.values)));
  return checksum.text();
}

WeightStore::WeightStore(std::filesystem::path folder) : folder_(std::move(folder)) {
  const auto index = [&](int file) {
    try {
      file == kSpool ? index_spool() : index_file(file);
    } catch (const std::exception&) {
      throw InputError(path_of(file), "this file is damaged; delete it to train its runs again");
    }
  };
  for (int file = 0; exists(path_of(file)); ++file) index(file);
  if (exists(path_of(kSpool))) index(kSpool);
}

std::filesystem::path WeightStore::path_of(int file) const {
  return folder_ / "weights" / (file == kSpool ? "spool" : fmt::format("{:05}.safetensors", file));
}

void WeightStore::add(const std::string& label, int file, std::streamoff offset,
                      const Json& layout) {
  entries_[label] = {file, offset, &layouts_.try_emplace(layout.dump(), layout).first->second};
}

void WeightStore::index_file(int file) {
  const std::uintmax_t size = file_size(path_of(file));
  std::ifstream stream(path_of(file), std::ios::binary);
  std::uint64_t length = 0;
  stream.read(reinterpret_cast<char*>(&length), sizeof(length));
  std::string text(std::min<std::uint64_t>(length, size), ' ');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (nests_too_deep(text)) throw std::length_error("too deep");
  // Unlike Json, this kind finds a key without a search through all the others.
  const auto header = nlohmann::json::parse(text);
  std::map<std::uint64_t, const std::string*> by_offset;
  for (auto tensor = header.begin(); tensor != header.end(); ++tensor) {
    const nlohmann::json& offsets = tensor->at("data_offsets");
    if (sizeof(length) + length + offsets.at(1).get<std::uint64_t>() > size) {
      throw std::length_error("cut short");
    }
    by_offset[offsets.at(0).get<std::uint64_t>()] = &tensor.key();
  }
  for (auto next = by_offset.begin(); next != by_offset.end();) {
    const auto offset = static_cast<std::streamoff>(sizeof(length) + length + next->first);
    const std::string label = next->second->substr(0, next->second->rfind('/'));
    Json layout = Json::array();
    for (; next != by_offset.end() && next->second->substr(0, next->second->rfind('/')) == label;
         ++next) {
      layout.push_back(Json::array({next->second->substr(label.size() + 1),
                                    header.at(*next->second).at("shape").get<std::vector<int>>()}));
    }
    add(label, file, offset, layout);
    filed_.push_back(label);
  }
}

// An entry is a line of JSON and then its values. The last may have been cut short.
void WeightStore::index_spool() {
  const auto size = static_cast<std::streamoff>(file_size(path_of(kSpool)));
  std::ifstream stream(path_of(kSpool), std::ios::binary);
  for (std::string line; std::getline(stream.seekg(spool_size_), line) && !stream.eof();) {
    const Json head = parse_json(line);
    const std::streamoff values = spool_size_ + static_cast<std::streamoff>(line.size()) + 1;
    const std::streamoff end = values + static_cast<std::streamoff>(bytes_in(head.at(1)));
    if (end > size) return;
    add(head.at(0).get<std::string>(), kSpool, values, head.at(1));
    spool_size_ = end;
  }
}

std::vector<Tensor> WeightStore::read(const std::string& label, const std::string& checksum) const {
  const Entry& entry = entries_.at(label);
  std::ifstream file(path_of(entry.file), std::ios::binary);
  file.seekg(entry.offset);
  std::vector<Tensor> tensors;
  for (const Json& item : *entry.layout) {
    Tensor& tensor =
        tensors.emplace_back(Tensor{item[0].get<std::string>(), item[1].get<std::vector<int>>(),
                                    std::vector<float>(floats_in(item[1]))});
    file.read(reinterpret_cast<char*>(tensor.values.data()),
              static_cast<std::streamsize>(sizeof(float) * tensor.values.size()));
  }
  if (!file) throw std::runtime_error("cannot read " + path_of(entry.file).string());
  if (!checksum.empty() && checksum != checksum_of(tensors)) {
    throw InputError(
        path_of(entry.file),
        "the weights of " + label + " were altered; delete this file to train its runs again");
  }
  return tensors;
}

void WeightStore::append(const std::string& label, const std::vector<Tensor>& tensors) {
  Json layout = Json::array();
  for (const Tensor& tensor : tensors) layout.push_back(Json::array({tensor.name, tensor.shape}));
  const std::string line = Json::array({label, layout}).dump() + '\n';
  std::ostringstream entry;
  write_values(entry << line, tensors);
  const std::lock_guard lock(mutex_);
  const std::filesystem::path path = path_of(kSpool);
  if (!spool_.is_open()) {
    create_directories(path.parent_path());
    if (exists(path)) resize_file(path, spool_size_);
    open_to_append(spool_, path);
  }
  if (!(spool_ << entry.view())) throw_write_error(path);
  spool_size_ += static_cast<std::streamoff>(line.size());
  add(label, kSpool, spool_size_, layout);
  spool_size_ += static_cast<std::streamoff>(bytes_in(layout));
}

void WeightStore::write_file_of(int file, std::span<const std::string> labels) const {
  SafetensorsHeader header;
  for (const std::string& label : labels) {
    for (const Json& tensor : *entries_.at(label).layout)
      header.add(label + "/" + to_text(tensor[0]), tensor[1]);
  }
  replace_file(path_of(file), [&](std::ostream& stream) {
    header.write(stream);
    std::ifstream spool(path_of(kSpool), std::ios::binary);
    std::vector<char> values;
    for (const std::string& label : labels) {
      const Entry& entry = entries_.at(label);
      values.resize(bytes_in(*entry.layout));
      if (!spool.seekg(entry.offset).read(values.data(), std::ssize(values)))
        throw std::runtime_error("cannot read " + path_of(kSpool).string());
      stream.write(values.data(), std::ssize(values));
    }
  });
}

void WeightStore::settle(const std::vector<std::string>& labels, const Context& context) {
  // A run that was trained again keeps its place in the files, with other weights.
  const auto is_spooled = [&](const std::string& label) {
    return entries_.at(label).file == kSpool;
  };
  if (labels != filed_ || std::any_of(labels.begin(), labels.end(), is_spooled)) {
    // Runs may move from one file to another, so none is replaced before the spool has them all.
    for (const std::string& label : labels) {
      if (!is_spooled(label)) append(label, read(label));
    }
    run_parallel(
        divide_up(labels.size(), kRunsPerFile), thread_count(context), [&](std::size_t file) {
          context.stop.throw_if_requested();
          const auto rest = std::span(labels).subspan(file * kRunsPerFile);
          write_file_of(static_cast<int>(file), rest.first(std::min(kRunsPerFile, rest.size())));
        });
  }
  // A study that shrank may need fewer files.
  const auto files = static_cast<int>(divide_up(labels.size(), kRunsPerFile));
  int end = files;
  while (exists(path_of(end))) ++end;
  while (end > files) std::filesystem::remove(path_of(--end));
  spool_.close();
  std::filesystem::remove(path_of(kSpool));
}

}  // namespace tacit
