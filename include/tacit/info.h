// tacit info: what this build holds, and what this machine offers it.
#pragma once

#include "tacit/value.h"

namespace tacit {

struct InfoResult {
  std::string version, build, compilers;
  Table backends, kernels, presets, methods, attacks, accountants, maps;
  Table envs = {}, env_methods = {};  // The built-in worlds of `--env`, and their learners.
};

InfoResult info();

// A row per setting: its study, key and default, what it accepts, and its meaning. The study
// "identity with env" is the identity study in any world but the paper's car.
Table list_settings();

}  // namespace tacit
