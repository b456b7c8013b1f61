// Reads studies from TOML, from presets and from --set.
#pragma once

#include "host/sweep/settings/study.h"
#include "tacit/trainer.h"

namespace tacit {

// Each text is KEY=VALUE. All of these functions throw InputError.
std::vector<Assignment> parse_assignments(std::span<const std::string> texts);

// `source` is a preset or a file. Without one, the overrides are the whole study. Its keys may
// also be the arguments of these trainers.
Study load_study(const std::string& source, std::span<const Assignment> overrides,
                 const std::string& encoding = {}, std::span<const Trainer> trainers = {});

Study parse_study(std::string_view text, const std::string& file,
                  std::span<const Assignment> overrides, std::span<const Trainer> trainers = {});

// For a command that makes one run, so that lists and grids have no meaning.
void apply_overrides(Settings& settings, std::span<const Assignment> overrides);

// A TOML value. A bare word is text, so that it needs no quotes inside the shell's.
Json parse_value(const std::string& text);

}  // namespace tacit
