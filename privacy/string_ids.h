// Numbers strings as they first appear. It takes about a dozen bytes beyond each one's own, where a
// standard map takes seventy, and a log may have ten million users.
#pragma once

#include <cstdint>
#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

namespace tacit {

class StringIds {
 public:
  std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  std::string_view operator[](std::uint32_t id) const {
    return std::string_view(text_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }

  std::uint32_t id_of(std::string_view text) {
    if (size() >= slots_.size() / 4 * 3) grow();
    std::uint32_t& slot = slot_of(text);
    if (slot != kEmpty) return slot;
    if (text_.size() + text.size() > UINT32_MAX)
      throw std::length_error("the names take over 4 GiB");
    slot = size();
    text_ += text;
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    return slot;
  }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;

  std::uint32_t& slot_of(std::string_view text) {
    for (std::size_t place = std::hash<std::string_view>()(text);; ++place) {
      std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == kEmpty || (*this)[slot] == text) return slot;
    }
  }

  void grow() {
    const std::size_t count = 2 * slots_.size();
    slots_ = std::vector<std::uint32_t>();  // So that the old and the new are not both in memory.
    slots_.resize(count, kEmpty);
    for (std::uint32_t id = 0; id < size(); ++id) slot_of((*this)[id]) = id;
  }

  std::string text_;
  std::deque<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> slots_ = std::vector(64, kEmpty);
};

}  // namespace tacit
