#include "verbs/option.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "host/base/text.h"
#include "host/sweep/settings/settings.h"

namespace tacit {
namespace {

// A tile's letter may have either case.
Json checked_tile_rewards(const Json& given, const std::string& place) {
  Json rewards = Json::object();
  for (const auto& [letter, reward] : given.items()) {
    const auto tile = static_cast<char>(
        letter.size() == 1 ? std::toupper(static_cast<unsigned char>(letter[0])) : '?');
    if (std::string_view("SFOHAG").find(tile) == std::string_view::npos)
      throw InputError(place, quote(letter) + " is no tile; the tiles are S, F, O, H, A and G");
    rewards[std::string(1, tile)] = reward;
  }
  return rewards;
}

Json checked_threads(const Json& given, const std::string& /*place*/) {
  if (const int threads = typed<int>(given, "--threads"); threads >= 0 && threads <= 1024)
    return threads;
  throw InputError("--threads", "give from 1 to 1024, or 0 for every core");
}

}  // namespace

Option setting_option(const std::string& name, Takes takes, const std::string& key,
                      const std::string& help) {
  static const Settings defaults(StudyKind::kReward);
  std::string shown;
  for (const auto& [own, value] : defaults.all().items()) {
    if (own == key) shown = to_text(value);
    if (!own.starts_with(key + ".")) continue;
    shown += fmt::format("{}{}={}", shown.empty() ? "" : ",", own.substr(key.size() + 1),
                         to_text(value));
  }
  return {.name = name, .takes = takes, .help = help, .shown_default = shown, .setting = key};
}

const Option* Options::find(const std::string& name) const {
  const auto found =
      std::find_if(begin(), end(), [&](const Option& option) { return option.name == name; });
  return found == end() ? nullptr : &*found;
}

Option set_option() {
  return {"set", Takes::kSettings, "Set a key of `tacit info --settings` to a TOML value",
          "KEY=VALUE"};
}

Option weights_option() {
  return setting_option("weights", Takes::kNamedNumbers, "weights",
                        "The weight of each column reward:NAME")
      .shaped("NAME=NUMBER,...");
}

Option rename_option() {
  return setting_option("rename", Takes::kNamedTexts, "rename",
                        "What the files call tacit's columns, as in state=from")
      .shaped("OURS=THEIRS,...");
}

Option delta_option() {
  return setting_option("delta", Takes::kNumber, "delta", "The δ of the guarantee");
}

Option sensitivity_option() {
  return setting_option("sensitivity", Takes::kNumber, "sensitivity",
                        "The L2 distance between rewards that ε covers");
}

Options world_options() {
  return {
      Option{"world", Takes::kWorld},
      Option{"map", Takes::kText, "A built-in map, or a map file"},
      setting_option("wind", Takes::kNumber, "lake.wind", "The probability that a move slips"),
      setting_option("rewards", Takes::kNamedNumbers, "lake.rewards", "For entering each tile")
          .shaped("TILE=NUMBER,...")
          .checked_by(checked_tile_rewards),
      Option{"mdp", Takes::kText, "CSV with state,action,next_state,probability,reward"}.excludes(
          {"map", "wind", "rewards"}),
      setting_option("discount", Takes::kNumber, "discount",
                     "Of future rewards; 1 for a world that ends"),
      weights_option(),
      rename_option(),
      set_option()};
}

Option encoding_option() {
  return option("encoding", "Of the text files, or of one, as in old.csv=windows-1250",
                &Context::encoding)
      .shaped("[FILE=]NAME,...")
      .by_default("utf-8");
}

Options compute_options() {
  return {
      option("backend", "Where the kernels run", &Context::backend)
          .shaped("auto|cpu|cuda")
          .by_default("auto"),
      option(
          "precision",
          "bf16 rounds the products of a simulator's learners; tf32 those of the car's, on a GPU",
          &Context::precision)
          .shaped("fp32|tf32|bf16")
          .by_default("fp32"),
      option("threads", "Host threads", &Context::threads)
          .by_default("all cores")
          .checked_by(checked_threads)};
}

Json checked_epsilon_value(const Json& value, const std::string& place) {
  return json_number(checked_epsilon(value, place));
}

Json checked_seed_value(const Json& value, const std::string& place) {
  return checked_seed(value, place);
}

}  // namespace tacit
