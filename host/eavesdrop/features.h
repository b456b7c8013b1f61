// A transition as the net sees it: the state, its change, the changes before that, and the time
// within the episode. Each is scaled by the training data.
#pragma once

#include "host/eavesdrop/windows.h"

namespace tacit {

// Its windows are single transitions.
class Features {
 public:
  static std::size_t size_for(const Comparison& comparison);

  Features(const Comparison& comparison, const std::array<Windows, 2>& training);

  std::size_t size() const { return means_.size(); }
  void append(int side, std::span<const Window> steps, std::vector<float>& examples) const;

 private:
  void read(int side, const Window& step, std::vector<double>& raw) const;

  const Comparison& comparison_;
  double horizon_ = 0;  // The latest time in training.
  std::vector<double> means_, scales_;
};

}  // namespace tacit
