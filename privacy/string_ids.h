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
    const std::size_t hash = hash_of(text);
    std::size_t place = hash & mask();
    for (; slots_[place] != kEmpty; place = (place + 1) & mask()) {
      const std::uint32_t id = slots_[place] ^ tag_of(hash);
      if (id <= mask() && (*this)[id] == text) return id;
    }
    if (text_.size() + text.size() > UINT32_MAX)
      throw std::length_error("the names take over 4 GiB");
    slots_[place] = tag_of(hash) | size();
    text_ += text;
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    return size() - 1;
  }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;

  static std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }
  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  // The bits of a slot that an id does not need. They spare most comparisons a trip to memory.
  std::uint32_t tag_of(std::size_t hash) const {
    return static_cast<std::uint32_t>(hash >> 32U) & ~mask();
  }

  void grow() {
    const std::size_t count = 2 * slots_.size();
    slots_ = std::vector<std::uint32_t>();  // So that the old and the new are not both in memory.
    slots_.resize(count, kEmpty);
    for (std::uint32_t id = 0; id < size(); ++id) {
      const std::size_t hash = hash_of((*this)[id]);
      std::size_t place = hash & mask();
      while (slots_[place] != kEmpty) place = (place + 1) & mask();
      slots_[place] = tag_of(hash) | id;
    }
  }

  std::string text_;
  std::deque<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> slots_ = std::vector(64, kEmpty);
};

}  // namespace tacit
