// Lays a kernel's arrays out in one block of memory. The same code measures the block on the host
// and carves it on the device, so the two cannot disagree.
#pragma once

#include <cstddef>

#include "core/annotations.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace tacit {

// A row per feature and a column per example. `columns` is a multiple of kLaneMultiple.
struct Matrix {
  float* data = nullptr;
  int columns = 0;
  int stride = 0;

  TACIT_INLINE float* at(int row, int column = 0) const { return data + (row * stride + column); }
  TACIT_INLINE Matrix from_row(int row) const { return {at(row), columns, stride}; }
};

class Arena {
 public:
  static constexpr std::size_t kAlignment = 64;

  // A null base only measures. `row_padding` is the team's, in floats per matrix row. A team that
  // packs nets needs room for their BF16 copies.
  TACIT_INLINE explicit Arena(std::byte* base, int row_padding = 0, bool packs_nets = false)
      : base_(base), row_padding_(row_padding), packs_nets_(packs_nets) {}

  // Every array is followed by a gap, which AddressSanitizer watches unless an overlay covers it.
  template <class T>
  TACIT_INLINE T* take(std::size_t count) {
    const std::size_t start = used_;
    const std::size_t end = start + count * sizeof(T);
    used_ = round_up(end + kMinimumGap, kAlignment);
#ifdef __SANITIZE_ADDRESS__
    if (base_ != nullptr && end >= overlay_end_)
      ASAN_POISON_MEMORY_REGION(base_ + end, used_ - end);
#endif
    return at<T>(start);
  }

  // An array that shares its memory with those that are taken after it. The kernel must use the
  // overlay and those arrays at different times.
  template <class T>
  TACIT_INLINE T* overlay(std::size_t count) {
    overlay_end_ = used_ + count * sizeof(T);
    return at<T>(used_);
  }

  TACIT_INLINE Matrix matrix(int rows, int columns) {
    const int stride = stride_of(columns);
    return {take<float>(static_cast<std::size_t>(rows) * stride), columns, stride};
  }

  TACIT_INLINE int stride_of(int columns) const { return columns + row_padding_; }
  TACIT_INLINE bool packs_nets() const { return packs_nets_; }
  TACIT_INLINE std::size_t used() const {
    return overlay_end_ > used_ ? round_up(overlay_end_, kAlignment) : used_;
  }

 private:
  static constexpr std::size_t kMinimumGap = 16;

  template <class T>
  TACIT_INLINE T* at(std::size_t offset) const {
#ifndef __CUDA_ARCH__
    if (base_ == nullptr) return nullptr;
#endif
    return reinterpret_cast<T*>(base_ + offset);
  }

  std::byte* base_;
  int row_padding_;
  bool packs_nets_;
  std::size_t used_ = 0;
  std::size_t overlay_end_ = 0;
};

}  // namespace tacit
