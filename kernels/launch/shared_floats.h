// Numbers that many runs read and none writes, such as a world's table. A card holds one copy.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace tacit {

// A kernel's settings hold the address that Backend::address_of gives. Safe on any thread.
class SharedFloats {
 public:
  explicit SharedFloats(std::vector<float> values) : values_(std::move(values)) {}

  std::span<const float> values() const { return values_; }

  // The first call makes the card's copy with upload(), and the copy goes with this array.
  template <class Upload>
  const float* on_card(Upload upload) const {
    const std::lock_guard lock(mutex_);
    if (!on_card_) on_card_ = upload();
    return on_card_.get();
  }

 private:
  std::vector<float> values_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const float> on_card_;
};

}  // namespace tacit
