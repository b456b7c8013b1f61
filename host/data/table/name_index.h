// Finds the name that a cell stands for: the one of its own spelling, or else the only one like it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tacit {

class NameIndex {
 public:
  // Names are alike if `likeness` gives the same for them.
  explicit NameIndex(std::string (*likeness)(std::string_view)) : likeness_(likeness) {}

  void add(std::string_view name, int id);
  // Several if none has this spelling, and more than one is like it.
  std::vector<int> find(std::string_view name) const;

 private:
  std::string (*likeness_)(std::string_view);
  std::unordered_map<std::string, int> exact_;
  std::unordered_map<std::string, std::vector<int>> alike_;
};

// Says of the first two names that differ only in case or composition that they are two `kind`.
std::optional<std::string> alike_names(std::span<const std::string> names, std::string_view kind);

}  // namespace tacit
