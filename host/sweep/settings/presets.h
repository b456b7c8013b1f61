// Studies that are compiled in.
#pragma once

#include <span>
#include <string_view>

namespace tacit {

struct Preset {
  std::string_view name;
  std::string_view description;
  std::string_view text;  // TOML
};

std::span<const Preset> presets();

}  // namespace tacit
