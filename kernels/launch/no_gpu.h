// Why a GPU cannot be had.
#pragma once

#include <stdexcept>
#include <string>

namespace tacit {

// The message names the cause, such as a machine without a driver or without a card.
class NoGpu : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The machine has a card, so its owner expects the card to be used, and must hear why it is not.
class UnusableGpu : public NoGpu {
 public:
  using NoGpu::NoGpu;
};

// Architectures are written as 90 for sm_90.
constexpr int kOldestArchitecture = 75;

inline std::string card_in_words(const std::string& name, int architecture) {
  return "the " + name + " (sm_" + std::to_string(architecture) + ")";
}

inline std::string how_to_build_for(int architecture) {
  if (architecture < kOldestArchitecture)
    return "tacit needs a card of sm_" + std::to_string(kOldestArchitecture) + " or later";
  const std::string cards = std::to_string(architecture);
  return "with nvcc on PATH, `make GPUS=" + cards + "` builds for that card, and so does " +
         "`TACIT_GPUS=" + cards + " pip install .`";
}

}  // namespace tacit
