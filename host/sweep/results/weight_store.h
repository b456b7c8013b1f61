// The trained weights of a result folder, as safetensors files of a thousand runs each. A tensor is
// named LABEL/NAME, where LABEL is its run's.
//
// While a sweep runs, weights are appended to a spool. The files are written from that at the end,
// and only then is it removed, so a stop at any point loses nothing.
#pragma once

#include <filesystem>
#include <fstream>
#include <mutex>
#include <unordered_map>

#include "host/base/json.h"
#include "host/sweep/results/tensors.h"
#include "tacit/context.h"

namespace tacit {

// The member of a record that holds the checksum of its weights, if it has one.
constexpr const char* kWeightsChecksum = "weights_crc32";
std::string checksum_of(const std::vector<Tensor>& tensors);

class WeightStore {
 public:
  // Changes nothing in the folder. Throws InputError for a damaged file.
  explicit WeightStore(std::filesystem::path folder);

  bool contains(const std::string& label) const { return entries_.contains(label); }
  // Throws InputError if they do not have this checksum, unless that is empty.
  std::vector<Tensor> read(const std::string& label, const std::string& checksum = "") const;
  void append(const std::string& label, const std::vector<Tensor>& tensors);  // On any thread.

  // Leaves the files holding these runs, in this order.
  // The store is spent afterwards.
  void settle(const std::vector<std::string>& labels, const Context& context);

 private:
  static constexpr int kSpool = -1;

  struct Entry {
    int file;
    std::streamoff offset;
    const Json* layout;  // Each tensor's name and shape.
  };

  std::filesystem::path path_of(int file) const;
  void index_file(int file);
  void index_spool();
  void add(const std::string& label, int file, std::streamoff offset, const Json& layout);
  void write_file_of(int file, std::span<const std::string> labels) const;

  std::filesystem::path folder_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, Json> layouts_;  // Runs share a few.
  std::vector<std::string> filed_;
  std::ofstream spool_;
  std::streamoff spool_size_ = 0;
  std::mutex mutex_;
};

}  // namespace tacit
