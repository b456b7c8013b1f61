#include "host/sweep/results/builds.h"

#include <algorithm>

#include <fmt/format.h>

namespace tacit {
namespace {

constexpr const char* kWorldCompiler = "world_compiler";

Json last_build(const Json& manifest) {
  Json build = {{"build", manifest.at("build")}, {"numerics", manifest.at("numerics")}};
  if (manifest.contains(kWorldCompiler)) build[kWorldCompiler] = manifest[kWorldCompiler];
  return build;
}

Json builds_of(const Json& manifest) {
  return manifest.value("builds", Json::array({last_build(manifest)}));
}

// A study of built-in worlds has no compiler, and may gain one with a user's world.
bool give_same_numbers(const Json& build, const Json& other) {
  return build.at("numerics") == other.at("numerics") &&
         (!build.contains(kWorldCompiler) || !other.contains(kWorldCompiler) ||
          build[kWorldCompiler] == other[kWorldCompiler]);
}

std::string build_name(const Json& build) {
  std::string program = to_text(build.at("build"));
  if (!build.contains(kWorldCompiler)) return program;
  return program + " with the compiler " + to_text(build[kWorldCompiler]);
}

}  // namespace

std::string build_difference(const Json& stored, const Json& asked) {
  if (give_same_numbers(last_build(stored), last_build(asked))) return {};
  return fmt::format(
      "the build is {} there, and {} here, which may give other numbers. --mix-builds keeps every "
      "run all the same, and records which build made it",
      last_build_name(stored), last_build_name(asked));
}

void carry_builds(const Json& earlier, Json& later) {
  Json all = builds_of(earlier);
  for (const Json& build : builds_of(later)) {
    const auto known = std::find_if(
        all.begin(), all.end(), [&](const Json& other) { return give_same_numbers(build, other); });
    if (known == all.end()) {
      all.push_back(build);
    } else if (build.contains(kWorldCompiler)) {
      (*known)[kWorldCompiler] = build[kWorldCompiler];
    }
  }
  if (all.size() > 1) later["builds"] = all;
}

std::string last_build_name(const Json& manifest) { return build_name(last_build(manifest)); }

std::string build_of_record(const Json& record, const Json& manifest) {
  return record.contains("build") ? to_text(record["build"])
                                  : build_name(builds_of(manifest).at(0));
}

}  // namespace tacit
