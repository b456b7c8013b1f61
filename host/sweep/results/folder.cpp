#include "host/sweep/results/folder.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/sweep/results/builds.h"
#include "host/sweep/results/journal.h"
#include "host/sweep/results/trainer_records.h"
#include "host/sweep/results/upgrade.h"
#include "host/sweep/settings/study.h"

namespace tacit {
namespace {

namespace fs = std::filesystem;

// Each of these returns the first difference in words, or nothing.
std::string changed_member(const Json& stored, const Json& asked, const Json& axes = {}) {
  for (const auto& item : stored.items()) {
    const Json now = asked.value(item.key(), Json());
    if (now != item.value()) {
      return fmt::format("{} is {} there, and {} here", item.key(), to_text(item.value()),
                         axes.contains(item.key()) ? "a grid axis"
                         : now.is_null()           ? "not set"
                                                   : to_text(now));
    }
  }
  return {};
}

std::string dropped_value(const Json& stored, const Json& asked) {
  for (const auto& axis : stored.items()) {
    if (axis.key() == "trainers") continue;
    if (!asked.contains(axis.key())) return axis.key() + " is a grid axis there, and not here";
    std::set<std::string> kept;
    for (const Json& value : asked[axis.key()]) kept.insert(value.dump());
    for (const Json& value : axis.value()) {
      if (kept.contains(value.dump())) continue;
      return value.is_object()
                 ? fmt::format("its {} {}{} is missing or different here",
                               axis.key().starts_with("env") ? "world" : "map",
                               to_text(value.at("name")),
                               value.contains("tables") ? ", or a file that it reads," : "")
                 : fmt::format("{} has {} there, and not here", axis.key(), to_text(value));
    }
  }
  return {};
}

// Whether the key is an argument of a trainer that the stored study has.
bool is_for_stored_trainer(const std::string& key, const Json& study, const Json& stored) {
  const Json owner = study.value("trainer_keys", Json::object()).value(key, Json());
  const Json trainers = stored.at("axes").value("trainers", Json::array());
  return std::ranges::any_of(trainers, [&](const Json& one) { return one.at("name") == owner; });
}

// Unlike other settings, a world's parameter or a trainer's argument is in a manifest only if it
// was set.
std::string added_parameter(const Json& stored, const Json& asked) {
  for (const char* part : {"settings", "axes"}) {
    for (const auto& item : asked.at(part).items()) {
      if (stored.at(part).contains(item.key())) continue;
      if (is_parameter_key(item.key()) || is_for_stored_trainer(item.key(), asked, stored))
        return item.key() + " is set here, and not there";
    }
  }
  return {};
}

// An unfinished sweep may have been a slip, such as far too many seeds, or a trainer that fails. So
// its lists may shrink, and a world or a trainer binds the folder only once it has a row.
Json held_to_its_rows(Json manifest, const fs::path& folder) {
  if (manifest["complete"] == true) return manifest;
  std::set<Json> used;
  each_record(
      folder / "runs.jsonl",
      [&](const Json& record, std::size_t /*bytes*/) {
        for (const char* key : {"map", "env", "log", "method"})
          used.insert(record["run"].value(key, Json()));
      },
      1, parse_rows);
  for (const auto& axis : manifest["study"]["axes"].items()) {
    // An identity study's one world is that of all its rows, which do not name it.
    if (!axis.value().is_array() || (axis.key() == "env" && !used.empty())) continue;
    std::erase_if(axis.value().get_ref<Json::array_t&>(), [&](const Json& value) {
      return !value.is_object() || !used.contains(value.at("name"));
    });
  }
  Json& study = manifest["study"];
  const Json owners = study.value("trainer_keys", Json::object());
  for (const auto& [key, owner] : owners.items()) {
    if (used.contains(owner)) continue;
    for (const char* part : {"settings", "axes"}) study[part].erase(key);
  }
  return manifest;
}

std::string shard_of(const Json& manifest) {
  if (!manifest.contains("shard")) return "the whole study";
  return to_text(manifest["shard"].at("index")) + "/" + to_text(manifest["shard"].at("count"));
}

}  // namespace

std::string manifest_difference(const Json& stored, const Json& asked) {
  const auto origin = [](const Json& manifest) {
    return Json{{"the format version", manifest.at("format_version")},
                {"the study", manifest.at("study").at("kind")},
                {"the backend", manifest.at("backend")},
                {"the device", manifest.at("device")},
                {"the shard", shard_of(manifest)}};
  };
  std::string found = changed_member(origin(stored), origin(asked));
  const Json& before = stored.at("study");
  const Json& now = asked.at("study");
  if (found.empty())
    found = changed_member(comparable_settings(before, now.at("settings")), now.at("settings"),
                           now.at("axes"));
  if (found.empty()) found = dropped_value(before.at("axes"), now.at("axes"));
  if (found.empty()) found = trainer_difference(stored, asked);
  if (found.empty()) found = added_parameter(before, now);
  if (found.empty() && described_with_repeats(before) != described_with_repeats(now))
    found = "one of the two is of an earlier release, which repeated runs along the grid";
  return found;
}

Json read_manifest(const fs::path& folder) {
  const fs::path path = folder / "manifest.json";
  if (std::error_code ignored; !is_regular_file(path, ignored))
    throw InputError(folder, "this is no result folder: it has no manifest.json");
  const std::string text = read_bytes(path);
  if (nests_too_deep(text)) throw InputError(path, too_deep());
  try {
    Json manifest = Json::parse(text);
    if (manifest.at("format_version").get<int>() > kFormatVersion) {
      throw InputError(path, fmt::format("its format version is {}, and this tacit reads up to {}",
                                         to_text(manifest["format_version"]), kFormatVersion));
    }
    upgrade_stored(manifest);
    // These throw where a member is missing.
    manifest_difference(manifest, manifest);
    build_of_record(Json::object(), manifest);
    carry_builds(manifest, manifest);
    manifest.at("complete").get<bool>();
    return manifest;
  } catch (const Json::exception& error) {
    throw InputError(path, std::string("this is not a manifest of tacit: ") + error.what());
  }
}

ResultFolder::ResultFolder(fs::path path, Json manifest, bool mix_builds)
    : path_(std::move(path)), lock_(path_, "sweep"), manifest_(std::move(manifest)) {
  manifest_["complete"] = false;
  manifest_["timings"] = Json::array();
  if (exists(manifest_path())) {
    const Json& stored = earlier_manifest_ = read_manifest(path_);
    const std::string found = manifest_difference(held_to_its_rows(stored, path_), manifest_);
    if (!found.empty()) {
      throw InputError(path_, "this folder holds other results: " + found +
                                  ". Give what it has, or choose another --out");
    }
    if (stored["complete"] == true) {
      const fs::path journal = path_ / "runs.jsonl";
      each_record(journal, refusing_repeats(journal, [](const Json&, std::size_t) {}), 1,
                  parse_rows);
    }
    if (const std::string other = build_difference(stored, manifest_);
        !other.empty() && !mix_builds) {
      throw InputError(path_, other);
    }
    carry_builds(stored, manifest_);
    manifest_["timings"] = stored.value("timings", Json::array());
  } else {
    for (const auto& entry : fs::directory_iterator(path_)) {
      if (entry.path() == partial_path(manifest_path())) continue;
      throw InputError(path_,
                       "this folder is not empty and has no manifest.json; choose another --out");
    }
    write_manifest();
  }
}

void ResultFolder::begin(const Json& additions) {
  manifest_.update(additions, true);
  write_manifest();
}

void ResultFolder::mark_complete() {
  manifest_["complete"] = true;
  write_manifest();
}

void ResultFolder::add_timing(const Json& timing) {
  manifest_["timings"].push_back(timing);
  write_manifest();
}

void ResultFolder::write_manifest() const {
  replace_file(manifest_path(), [&](std::ostream& file) { file << manifest_.dump(2) << '\n'; });
}

}  // namespace tacit
