// CRC-32, as gzip and Python's zlib.crc32 give it. It shows damage or a mix-up, and not forgery.
#pragma once

#include <span>
#include <string>

#include <fmt/format.h>
#include <zlib.h>

namespace tacit {

class Checksum {
 public:
  Checksum& add(std::span<const std::byte> bytes) {
    if (!bytes.empty())
      value_ = crc32_z(value_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    return *this;
  }
  std::string text() const { return fmt::format("{:08x}", value_); }

 private:
  uLong value_ = 0;
};

}  // namespace tacit
