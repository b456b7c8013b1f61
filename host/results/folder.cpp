#include "host/results/folder.h"

#include <cerrno>
#include <fstream>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/results/builds.h"
#include "host/results/journal.h"
#include "host/settings/settings.h"

namespace tacit {
namespace {

namespace fs = std::filesystem;

// Each of these returns the first difference in words, or nothing.
std::string changed_member(const Json& stored, const Json& asked) {
  for (const auto& item : stored.items()) {
    const Json now = asked.value(item.key(), Json());
    if (now != item.value()) {
      return fmt::format("{} is {} there, and {} here", item.key(), to_text(item.value()),
                         now.is_null() ? "a grid axis" : to_text(now));
    }
  }
  return {};
}

std::string dropped_value(const Json& stored, const Json& asked) {
  for (const auto& axis : stored.items()) {
    const bool of_trainers = axis.key() == "trainers";
    if (!asked.contains(axis.key()) && !of_trainers)
      return axis.key() + " is a grid axis there, and not here";
    std::set<std::string> kept;
    for (const Json& value : asked.value(axis.key(), Json::array())) kept.insert(value.dump());
    for (const Json& value : axis.value()) {
      if (kept.contains(value.dump())) continue;
      return value.is_object()
                 ? fmt::format("its {} {} is missing or different here",
                               of_trainers                     ? "trainer"
                               : axis.key().starts_with("env") ? "world"
                                                               : "map",
                               to_text(value.at("name")))
                 : fmt::format("{} has {} there, and not here", axis.key(), to_text(value));
    }
  }
  return {};
}

// Unlike other settings, a world's parameter is in a manifest only if it was set.
std::string added_parameter(const Json& stored, const Json& asked) {
  for (const char* part : {"settings", "axes"}) {
    for (const auto& item : asked.at(part).items()) {
      if (is_parameter_key(item.key()) && !stored.at(part).contains(item.key()))
        return item.key() + " is set here, and not there";
    }
  }
  return {};
}

// A trainer that failed before it gave a row may be mended, or left out.
Json without_idle_trainers(Json manifest, const fs::path& folder) {
  Json& axes = manifest["study"]["axes"];
  if (!axes.contains("trainers")) return manifest;
  std::set<Json> used;
  each_record(
      folder / "runs.jsonl",
      [&](const Json& record, std::size_t /*bytes*/) {
        used.insert(record["run"].value("method", Json()));
      },
      1, parse_rows);
  std::erase_if(axes["trainers"].get_ref<Json::array_t&>(),
                [&](const Json& trainer) { return !used.contains(trainer.at("name")); });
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
  if (found.empty()) found = changed_member(before.at("settings"), now.at("settings"));
  if (found.empty()) found = dropped_value(before.at("axes"), now.at("axes"));
  if (found.empty()) found = added_parameter(before, now);
  return found;
}

Json read_manifest(const fs::path& folder) {
  const fs::path path = folder / "manifest.json";
  std::ifstream file(path);
  if (!file) throw InputError(folder, "this is no result folder: it has no manifest.json");
  try {
    Json manifest = Json::parse(file);
    if (manifest.at("format_version").get<int>() > kFormatVersion) {
      throw InputError(path, fmt::format("its format version is {}, and this tacit reads up to {}",
                                         to_text(manifest["format_version"]), kFormatVersion));
    }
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

ResultFolder::Lock::Lock(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(folder, "cannot be made a folder: " + error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError(folder, "cannot be opened: " + std::generic_category().message(errno));
  }
  // Any other failure means a file system without locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(folder, "another sweep is writing to this folder");
  }
}

ResultFolder::Lock::~Lock() { close(descriptor_); }

ResultFolder::ResultFolder(fs::path path, Json manifest, bool mix_builds)
    : path_(std::move(path)), lock_(path_), manifest_(std::move(manifest)) {
  manifest_["complete"] = false;
  manifest_["timings"] = Json::array();
  if (exists(manifest_path())) {
    const Json stored = read_manifest(path_);
    const std::string found = manifest_difference(without_idle_trainers(stored, path_), manifest_);
    if (!found.empty()) {
      throw InputError(path_, "this folder holds other results: " + found +
                                  ". Choose another --out, or delete the folder");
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
  }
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
