// The tables that a study gives to a world, and the rows of them that are held out.
#pragma once

#include <map>

#include "envs/environment.h"
#include "host/data/number_table.h"
#include "host/sweep/settings/study.h"
#include "kernels/launch/backend.h"

namespace tacit {

// Which rows a world gets of a table with held-out rows. It gets the whole of any other table.
struct TableRows {
  bool are_held_out = false;
  int part = 0, parts = 1;  // The held-out blocks may be dealt into parts.
};

constexpr TableRows kHeldOutRows{true};

// The name of the parameter in a key such as env.NAME, rewards.b.NAME or hold_out.NAME.
std::string parameter_in(const std::string& key);

// Every other block of so many rows or episodes is held out, unless it is the last and is short.
inline bool is_held_out(std::size_t index, std::size_t count, std::size_t block) {
  return block > 0 && index / block % 2 == 1 && (index / block + 1) * block <= count;
}

// All of its functions throw InputError.
class WorldTables {
 public:
  // Reads each file that the study gives for this parameter.
  void load(const Study& study, const std::string& parameter, const Context& context);

  // `key` is the setting that names the file.
  WorldTable rows_of(const Settings& settings, const std::string& key, TableRows rows) const;
  int held_out_blocks(const Settings& settings, const std::string& key) const;
  // All the rows of some file that was given for this parameter, if any was.
  std::optional<WorldTable> any_for(const std::string& parameter) const;

  // The same rows, where this backend's kernels can read them.
  WorldTable placed(const WorldTable& table, Backend& backend) const;

  // By each file's name, its size and the hash of its numbers.
  const Json& described() const { return described_; }

 private:
  struct Loaded {
    int rows = 0, columns = 0;
    // By the size of a block, with the held-out rows last.
    std::map<int, SharedFloats> arranged = {};
  };

  const Loaded& loaded_for(const Settings& settings, const std::string& key) const;
  void load_file(const Assignment& given, const std::filesystem::path& base,
                 std::span<const Assignment> blocks, const Context& context);

  std::map<std::filesystem::path, std::shared_ptr<Loaded>> files_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Loaded>> by_setting_;
  Json described_ = Json::object();
};

// As a result folder records a table or a recording.
Json describe_numbers(std::span<const std::byte> numbers, std::size_t rows, std::size_t columns);

// The file that a setting names. Throws InputError.
std::filesystem::path file_of(const Assignment& given, const std::filesystem::path& base);

}  // namespace tacit
