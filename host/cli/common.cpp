#include "host/cli/common.h"

#include <cctype>
#include <iostream>

#include <fmt/format.h>

#include "host/input/error.h"
#include "host/input/maps.h"
#include "host/input/text.h"
#include "host/results/files.h"
#include "host/schedule/scheduler.h"
#include "host/study/study_file.h"

namespace tacit {

std::unique_ptr<Backend> choose_backend(const ComputeFlags& flags) {
  if (flags.backend == "cpu") return make_cpu_backend();
  try {
    auto backend = make_cuda_backend();
    std::cerr << fmt::format("backend: cuda ({})\n", backend->device());
    return backend;
  } catch (const NoGpu& cause) {
    if (flags.backend == "cuda") throw InputError("--backend cuda", cause.what());
    auto backend = make_cpu_backend();
    std::cerr << fmt::format("backend: cpu ({}), since {}\n", backend->device(), cause.what());
    return backend;
  }
}

int thread_count(const ComputeFlags& flags) {
  return flags.threads > 0 ? flags.threads : available_threads();
}

void set_from_flag(Settings& settings, const std::string& name, const std::string& flag,
                   const std::optional<std::string>& text) {
  if (text) settings.set(name, parse_value(*text), flag + " " + *text);
}

Settings world_settings(const WorldFlags& flags) {
  Settings settings(StudyKind::kReward);
  apply_overrides(settings, flags.overrides);
  set_from_flag(settings, "lake.wind", "--wind", flags.wind);
  set_from_flag(settings, "discount", "--discount", flags.discount);
  if (!flags.rewards) return settings;
  const std::string place = "--rewards " + *flags.rewards;
  for (const std::string_view item : split(*flags.rewards, ',')) {
    const auto parts = split(item, '=');
    const std::string_view letter = trim(parts[0]);
    const auto tile = static_cast<char>(
        letter.size() == 1 ? std::toupper(static_cast<unsigned char>(letter[0])) : '?');
    if (parts.size() != 2 || kTiles.find(tile) == std::string_view::npos) {
      throw InputError(
          place, fmt::format("'{}' is not TILE=NUMBER; the tiles are S, F, O, H, A and G", item));
    }
    settings.set(std::string("lake.rewards.") + tile, parse_value(std::string(parts[1])), place);
  }
  return settings;
}

std::shared_ptr<const World> load_world(const WorldFlags& flags, const Settings& settings) {
  const std::vector<LakeMap> maps = load_maps(flags.map, {}, "--map");
  if (maps.size() > 1) {
    throw InputError(
        "--map " + flags.map,
        fmt::format("this names {} maps, such as '{}', and one is needed; `tacit sweep` "
                    "takes many",
                    maps.size(), maps.front().name));
  }
  return std::make_shared<const World>(maps.front(), lake_rules(settings));
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw_write_error("standard output");
}

void print_json(const Json& answer) { print(dump(answer) + "\n"); }

}  // namespace tacit
