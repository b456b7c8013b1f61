// A window as the trees and the regression see it: a summary of each variable, and its time.
#pragma once

#include "host/eavesdrop/windows.h"

namespace tacit {

class Summaries {
 public:
  // For the windows of one length, or kWholeEpisodes.
  Summaries(const Comparison& comparison, int length);

  std::size_t size() const { return size_; }
  void append(int side, const Window& window, std::vector<double>& examples) const;

 private:
  const Comparison& comparison_;
  int length_;
  double step_time_ = 1;  // Of the usual transition.
  double duration_ = 1;   // Of a window; of episodes, one that nine in ten do not pass.
  int detail_ = 0;
  std::size_t size_ = 0;
};

}  // namespace tacit
