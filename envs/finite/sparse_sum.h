// Adds up terms by index, in a time that follows the terms and not the range of the indices.
#pragma once

#include <algorithm>
#include <vector>

namespace tacit {

class SparseSum {
 public:
  explicit SparseSum(int size) : sums_(size), is_used_(size) {}

  void add(int index, double term) {
    if (is_used_[index] == 0) used_.push_back(index);
    is_used_[index] = 1;
    sums_[index] += term;
  }

  // Calls visit(index, sum) in rising order, and leaves nothing.
  template <class Visit>
  void drain(Visit visit) {
    std::sort(used_.begin(), used_.end());
    for (const int index : used_) {
      visit(index, sums_[index]);
      sums_[index] = 0;
      is_used_[index] = 0;
    }
    used_.clear();
  }

 private:
  std::vector<double> sums_;
  std::vector<char> is_used_;
  std::vector<int> used_;
};

}  // namespace tacit
