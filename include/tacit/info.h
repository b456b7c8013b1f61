// tacit info: what this build holds, and what this machine offers it.
#pragma once

#include "tacit/value.h"

namespace tacit {

struct InfoResult {
  std::string version, build, compilers;
  Table backends, kernels, presets, methods, attacks, accountants, maps;
};

InfoResult info();

// A row per setting: its study, key and default, what it accepts, and its meaning.
Table list_settings();

}  // namespace tacit
