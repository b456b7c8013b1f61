#include "host/data/npy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <system_error>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/limits.h"
#include "host/base/text.h"

namespace tacit {
namespace {

std::uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    word = word << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  return word;
}

double from_half(std::uint64_t word) {
  const auto exponent = static_cast<int>(word >> 10U & 31U);
  const auto fraction = static_cast<double>(word & 1023U);
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
  return word >> 15U == 0 ? size : -size;
}

// `type` is NumPy's, as in "<f4".
double npy_number(std::string_view bytes, std::string_view type) {
  const std::uint64_t word = unsigned_of(bytes, type[0] == '>');
  if (type[1] == 'f') {
    if (bytes.size() == 2) return from_half(word);
    return bytes.size() == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                             : std::bit_cast<double>(word);
  }
  const std::size_t unused = 64 - 8 * bytes.size();
  return type[1] == 'i' ? static_cast<double>(static_cast<std::int64_t>(word << unused) >> unused)
                        : static_cast<double>(word);
}

// The header is a Python dictionary. This is what stands between two marks after one of its keys.
std::string_view header_value(std::string_view header, std::string_view key, char opening,
                              char closing) {
  const std::size_t begin = header.find(opening, header.find(':', header.find(key)));
  if (begin == std::string_view::npos) return {};
  return trim(header.substr(begin + 1, header.find(closing, begin + 1) - begin - 1));
}

}  // namespace

NpyArray parse_npy(std::string_view bytes, const std::string& file) {
  if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY"))
    throw InputError(file, "this is not an array that numpy.save wrote");
  const std::size_t begin = bytes[6] == 1 ? 10 : 12;
  const std::string_view header =
      bytes.substr(begin, unsigned_of(bytes.substr(8, begin - 8), false));
  const std::string_view data = bytes.substr(begin + header.size());
  const std::string_view type = header_value(header, "'descr'", '\'', '\'');
  constexpr std::array kTypes = {"f2", "f4", "f8", "i1", "i2", "i4",
                                 "i8", "u1", "u2", "u4", "u8", "b1"};
  if (type.empty() || header.find('[') != std::string_view::npos ||
      std::find(kTypes.begin(), kTypes.end(), type.substr(1)) == kTypes.end()) {
    throw InputError(file,
                     "it holds objects, text or records; save an array of plain numbers instead");
  }
  const auto width = static_cast<std::size_t>(type[2] - '0');

  NpyArray array;
  double count = 1;
  for (const std::string_view part : split(header_value(header, "'shape'", '(', ')'), ',')) {
    if (trim(part).empty()) continue;
    const double size = parse_number(trim(part)).value_or(-1);
    if (!(size >= 0 && size <= 1e15 && size == std::floor(size)))
      throw InputError(file, "the shape in its header is damaged");
    array.shape.push_back(static_cast<std::size_t>(size));
    count *= size;
  }
  if (count * static_cast<double>(width) != static_cast<double>(data.size())) {
    throw InputError(file, fmt::format("its header promises {:.0f} numbers, and it holds {}", count,
                                       data.size() / width));
  }
  if (count > 2 * kMaxStateActions) throw InputError(file, "it is larger than any world");

  const bool fortran = header_value(header, "'fortran_order'", ':', ',').starts_with("True");
  for (std::size_t i = 0; i < data.size() / width; ++i) {
    std::size_t stored = fortran ? 0 : i;
    std::size_t rest = i;
    for (auto size = array.shape.rbegin(); fortran && size != array.shape.rend(); ++size) {
      stored = stored * *size + rest % *size;
      rest /= *size;
    }
    array.values.push_back(npy_number(data.substr(stored * width, width), type));
  }
  return array;
}

NpyArray read_npy(const std::filesystem::path& file) {
  try {
    if (file_size(file) > kMaxTableBytes) throw InputError(file, "it is larger than any world");
    return parse_npy(read_bytes(file), file);
  } catch (const std::system_error& error) {
    throw InputError(file, "cannot be read: " + error.code().message());
  }
}

}  // namespace tacit
