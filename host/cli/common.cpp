#include "host/cli/common.h"

#include <cctype>
#include <iostream>

#include <fmt/format.h>

#include "host/input/error.h"
#include "host/input/maps.h"
#include "host/input/text.h"
#include "host/results/files.h"
#include "host/reward/world_list.h"
#include "host/schedule/scheduler.h"
#include "host/study/study_file.h"

namespace tacit {
namespace {

// A flag that stands for one item of a study's list.
Json one_item(const std::string& list, const std::string& flag, const std::string& text) {
  Setting setting = find_setting(StudyKind::kReward, list, flag);
  setting.name = flag.substr(2);
  setting.form = Setting::Form::kSingle;
  return setting.checked(parse_value(text), flag + " " + text);
}

}  // namespace

std::unique_ptr<Backend> choose_backend(const ComputeFlags& flags) {
  const bool tf32 = flags.precision == "tf32";
  if (flags.backend == "cpu" && tf32)
    throw InputError("--precision tf32", "it needs --backend cuda");
  if (flags.backend == "cpu") return make_cpu_backend();
  try {
    auto backend = make_cuda_backend(
        {}, tf32 ? Precision::kTf32 : Precision::kFp32,
        [](const std::string& notice) { std::cerr << fmt::format("note: {}.\n", notice); });
    std::cerr << fmt::format("backend: cuda ({})\n", backend->device());
    return backend;
  } catch (const NoGpu& cause) {
    if (tf32) throw InputError("--precision tf32", cause.what());
    if (flags.backend == "cuda") throw InputError("--backend cuda", cause.what());
    auto backend = make_cpu_backend();
    std::cerr << fmt::format("backend: cpu ({}), since {}\n", backend->device(), cause.what());
    return backend;
  }
}

void check_host_backend(const ComputeFlags& flags) {
  if (flags.backend == "cuda" || flags.precision == "tf32") choose_backend(flags);
}

int thread_count(const ComputeFlags& flags) {
  return flags.threads > 0 ? flags.threads : available_threads();
}

void set_from_flag(Settings& settings, const std::string& name, const std::string& flag,
                   const Given& text) {
  if (text) settings.set(name, parse_value(*text), flag + " " + *text);
}

Settings world_settings(const WorldFlags& flags, const PrivacyFlags& privacy) {
  Settings settings(StudyKind::kReward);
  apply_overrides(settings, flags.overrides);
  set_from_flag(settings, "lake.wind", "--wind", flags.wind);
  set_from_flag(settings, "discount", "--discount", flags.discount);
  set_from_flag(settings, "delta", "--delta", privacy.delta);
  set_from_flag(settings, "sensitivity", "--sensitivity", privacy.sensitivity);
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

Settings attack_settings(const WorldFlags& flags) {
  Settings settings = world_settings(flags);
  if (!settings.was_set("attack.shuffles")) settings.set("attack.shuffles", 99, "--shuffles");
  return settings;
}

std::shared_ptr<const World> load_world(const WorldFlags& flags, const Settings& settings) {
  if (flags.mdp) return std::make_shared<const World>(load_mdp(*flags.mdp), lake_rules(settings));
  if (!flags.map) throw InputError("--map or --mdp", "one of them must name the world");
  const std::vector<LakeMap> maps = load_maps(*flags.map, {}, "--map");
  if (maps.size() > 1) {
    throw InputError(
        "--map " + *flags.map,
        fmt::format("this names {} maps, such as '{}', and one is needed; `tacit sweep` "
                    "takes many",
                    maps.size(), maps.front().name));
  }
  return std::make_shared<const World>(WorldSource{maps.front()}, lake_rules(settings));
}

double parse_epsilon(const std::string& text) {
  return to_double(one_item("epsilons", "--epsilon", text));
}

double epsilon_for(const Method& method, const PrivacyFlags& flags) {
  if (method.has_epsilon() && !flags.epsilon) {
    throw InputError("--method " + std::string(method.name),
                     "give --epsilon; inf turns the noise off");
  }
  return parse_epsilon(flags.epsilon.value_or("inf"));
}

std::int64_t parse_seed(const std::string& text) {
  return one_item("seeds", "--seed", text).get<std::int64_t>();
}

void require_empty_folder(const std::string& flag, const std::filesystem::path& folder) {
  const std::string place = flag + " " + folder.string();
  std::error_code ignored;
  if (folder.empty() || (exists(folder, ignored) && !is_directory(folder, ignored))) {
    throw InputError(place, "a folder is needed");
  }
  if (exists(folder, ignored) && !is_empty(folder, ignored)) {
    throw InputError(place, "this folder is not empty; name a new one");
  }
}

Json json_name(const std::string& name) {
  const Json number = Json::parse(name, nullptr, false);
  return number.is_number_integer() ? number : Json(name);
}

void add_state_names(Json& answer, const World& world) {
  if (world.source.map) return;
  for (const std::string& name : world.names.states) answer["states"].push_back(json_name(name));
  for (const std::string& name : world.names.actions) answer["actions"].push_back(json_name(name));
}

std::string wrapped(const std::string& text) {
  constexpr std::size_t kWidth = 100;
  std::string lines = text;
  std::size_t start = 0;
  std::size_t space = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\n') start = i + 1;
    if (lines[i] == ' ') space = i;
    if (i < start + kWidth || space <= start) continue;
    lines[space] = '\n';
    start = space + 1;
  }
  return lines;
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw_write_error("standard output");
}

void print_json(const Json& answer) { print(dump(answer) + "\n"); }

}  // namespace tacit
