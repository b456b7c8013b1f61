#include "host/worlds/world_list.h"

#include <set>

#include <fmt/format.h>

#include "core/key.h"
#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/map_parser.h"
#include "host/data/maps.h"

namespace tacit {
namespace {

std::vector<std::filesystem::path> mdp_paths(const std::string& source,
                                             const std::filesystem::path& base,
                                             const std::string& place) {
  const auto path = find_path(source, base);
  if (!path) throw InputError(place, quote(source) + " is no file or folder");
  if (!is_directory(*path)) return {*path};
  std::vector<std::filesystem::path> files = data_files(*path);
  if (files.empty()) throw InputError(*path, "this folder holds no MDP files");
  return files;
}

Key hash_of(const MdpFile& file) {
  const Key key = FiniteWorld::hash_contents(file.mdp);
  if (file.parts.empty()) return key;
  KeyHasher hasher;
  hasher.add_key(key);
  for (std::size_t part = 0; part < file.parts.size(); ++part) {
    hasher.add_text(file.names.parts[part]);
    for (const double reward : file.parts[part]) hasher.add_real(reward);
  }
  return hasher.key();
}

std::string stored_path(const std::string& name) { return "mdps/" + name + ".csv"; }

// A result folder holds a map's tiles or an MDP's file, and its policies must fit what that reads
// as.
WorldSource storable(const WorldSource& source) {
  const std::string& name = source.name();
  if (!source.state_rewards.empty())
    throw InputError(name,
                     "a study's map pays by its tiles; for other rewards, write it as an MDP file");
  if (source.map) return source;
  if (name.empty() || name.size() > 200 || name.find('/') != std::string::npos)
    throw InputError("worlds",
                     quote(name) + " cannot be the name of its copy in the result folder");
  const MdpFile& file = *source.file;
  MdpFile copy = parse_mdp(format_mdp(file.mdp, file.names, file.parts), name, name);
  if (copy.names.states == file.names.states && copy.names.actions == file.names.actions)
    return source;
  return {std::nullopt, std::make_shared<const MdpFile>(std::move(copy))};
}

}  // namespace

WorldSource load_mdp(const std::filesystem::path& file, const Reading& reading) {
  return {std::nullopt, std::make_shared<const MdpFile>(
                            parse_mdp(read_text(file, kMaxTableBytes, reading.encoding),
                                      name_of_file(file), file, reading.renames))};
}

std::vector<WorldSource> load_worlds(const Study& study,
                                     const std::vector<WorldSource>& in_memory) {
  const Settings& settings = study.settings;
  std::vector<WorldSource> sources;
  const std::string maps = settings.place({"maps"});
  if (settings.was_set("maps") || settings.at("mdps").empty()) {
    for (const Json& source : settings.at("maps")) {
      for (LakeMap& map :
           load_maps(source.get<std::string>(), study.base_of("maps"), maps, study.encoding)) {
        sources.push_back({std::move(map)});
      }
    }
  }
  const std::string mdps = settings.place({"mdps"});
  for (const Json& source : settings.at("mdps")) {
    for (const auto& file : mdp_paths(source.get<std::string>(), study.base_of("mdps"), mdps)) {
      sources.push_back(load_mdp(file, {renames_of(settings), study.encoding}));
    }
  }
  for (const WorldSource& source : in_memory) sources.push_back(storable(source));
  if (sources.empty()) throw InputError(maps, "maps is empty, and so is mdps");
  std::set<std::string> names;
  for (const WorldSource& source : sources) {
    if (names.insert(source.name()).second) continue;
    throw InputError(source.map ? maps : mdps, "two maps are named " + quote(source.name()) +
                                                   ", and their rows could not be told apart");
  }
  return sources;
}

Json describe_worlds(const std::vector<WorldSource>& sources) {
  Json axes = {{"maps", Json::array()}, {"mdps", Json::array()}};
  for (const WorldSource& source : sources) {
    if (source.file) {
      const Key key = hash_of(*source.file);
      axes["mdps"].push_back(
          {{"name", source.name()}, {"hash", fmt::format("{:08x}{:08x}", key.high, key.low)}});
      continue;
    }
    axes["maps"].push_back({{"name", source.name()}, {"rows", source.map->rows()}});
  }
  return axes;
}

Files world_files(const std::vector<WorldSource>& sources) {
  Files files;
  for (const WorldSource& source : sources) {
    if (!source.file) continue;
    files.push_back({stored_path(source.name()),
                     format_mdp(source.file->mdp, source.file->names, source.file->parts)});
  }
  return files;
}

std::vector<WorldSource> restore_worlds(const Json& axes, const std::filesystem::path& folder) {
  const std::string manifest = folder / "manifest.json";
  std::vector<WorldSource> sources;
  for (const Json& map : axes.at("maps")) {
    sources.push_back(
        {parse_maps(map.at("rows").dump(), to_text(map.at("name")), manifest).front()});
  }
  for (const Json& mdp : axes.value("mdps", Json::array())) {
    sources.push_back(load_mdp(folder / stored_path(to_text(mdp.at("name")))));
  }
  if (sources.empty()) throw InputError(manifest, "it lists no map and no MDP");
  return sources;
}

}  // namespace tacit
