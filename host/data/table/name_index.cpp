#include "host/data/table/name_index.h"

#include <fmt/format.h>

#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {

void NameIndex::add(std::string_view name, int id) {
  if (exact_.emplace(spelling_of(trim(name)), id).second)
    alike_[likeness_(trim(name))].push_back(id);
}

std::vector<int> NameIndex::find(std::string_view name) const {
  if (const auto found = exact_.find(spelling_of(name)); found != exact_.end())
    return {found->second};
  const auto found = alike_.find(likeness_(name));
  return found == alike_.end() ? std::vector<int>() : found->second;
}

std::optional<std::string> alike_names(std::span<const std::string> names, std::string_view kind) {
  std::unordered_map<std::string, const std::string*> spellings;
  for (const std::string& name : names) {
    const std::string& first = *spellings.emplace(folded(name), &name).first->second;
    if (first != name)
      return fmt::format("{} and {} were taken for two {}", quote(first), quote(name), kind);
  }
  return {};
}

}  // namespace tacit
