#include "host/data/maps.h"

#include "host/base/error.h"
#include "host/base/text_file.h"
#include "host/data/map_parser.h"

namespace tacit {
namespace {

namespace fs = std::filesystem;

std::vector<LakeMap> load_file(const fs::path& file, const std::string& encoding) {
  return parse_maps(read_text(file, kMaxFileBytes, encoding), name_of_file(file), file);
}

std::vector<LakeMap> load_folder(const fs::path& folder, const std::string& encoding) {
  const std::vector<fs::path> files = data_files(folder);
  if (files.empty()) throw InputError(folder, "this folder holds no map files");
  std::vector<LakeMap> maps;
  for (const fs::path& file : files) {
    for (LakeMap& map : load_file(file, encoding)) maps.push_back(std::move(map));
  }
  return maps;
}

}  // namespace

std::vector<LakeMap> load_maps(const std::string& source, const fs::path& base,
                               const std::string& place, const std::string& encoding) {
  std::vector<LakeMap> maps;
  for (const LakeMap& map : built_in_maps()) {
    if (map.name == source || map.size() == source) maps.push_back(map);
  }
  if (!maps.empty()) return maps;
  if (const auto path = find_path(source, base))
    return is_directory(*path) ? load_folder(*path, encoding) : load_file(*path, encoding);
  throw InputError(place,
                   "'" + source + "' is no file, folder or built-in map; `tacit info` lists those");
}

}  // namespace tacit
