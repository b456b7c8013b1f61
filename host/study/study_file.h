// Reads studies from TOML, from presets and from --set.
#pragma once

#include "host/study/study.h"

namespace tacit {

// `source` is a preset or a file. Each override is KEY=VALUE. All of these throw InputError.
Study load_study(const std::string& source, std::span<const std::string> overrides);

Study parse_study(std::string_view text, const std::string& file,
                  std::span<const std::string> overrides);

// For a command that makes one run, so that lists and grids have no meaning.
void apply_overrides(Settings& settings, std::span<const std::string> overrides);

// A TOML value. A bare word is text, so that it needs no quotes inside the shell's.
Json parse_value(const std::string& text);

}  // namespace tacit
