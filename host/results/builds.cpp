#include "host/results/builds.h"

#include <algorithm>

#include <fmt/format.h>

namespace tacit {
namespace {

// The first release kept no numerics, so there only the same build will do.
Json last_build(const Json& manifest) {
  return {{"build", manifest.at("build")},
          {"numerics", manifest.value("numerics", manifest.at("build"))}};
}

Json builds_of(const Json& manifest) {
  return manifest.value("builds", Json::array({last_build(manifest)}));
}

}  // namespace

std::string build_difference(const Json& stored, const Json& asked) {
  if (last_build(stored)["numerics"] == last_build(asked)["numerics"]) return {};
  return fmt::format(
      "the build is {} there, and {} here, which may give other numbers. --mix-builds keeps every "
      "run all the same, and records which build made it",
      to_text(stored.at("build")), to_text(asked.at("build")));
}

void carry_builds(const Json& earlier, Json& later) {
  Json all = builds_of(earlier);
  for (const Json& build : builds_of(later)) {
    const auto is_same = [&](const Json& known) {
      return known.at("numerics") == build.at("numerics");
    };
    if (std::none_of(all.begin(), all.end(), is_same)) all.push_back(build);
  }
  if (all.size() > 1) later["builds"] = all;
}

std::string build_of_record(const Json& record, const Json& manifest) {
  return to_text(record.contains("build") ? record["build"]
                                          : builds_of(manifest).at(0).at("build"));
}

}  // namespace tacit
