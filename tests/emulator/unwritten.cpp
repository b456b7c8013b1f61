// Built without instrumentation, since the checks of loads call it.
#include "tests/emulator/unwritten.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <sanitizer/asan_interface.h>

namespace tacit::emulator {
namespace {

// A NaN as a float and as two BF16 numbers, and one that no arithmetic gives.
constexpr std::uint32_t kUnwritten = 0xFFDAFFDBU;

using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint32_t;

}  // namespace

void mark_unwritten(void* block, std::size_t bytes) {
#ifdef TACIT_SANITIZER_address
  __asan_unpoison_memory_region(block, bytes);
#endif
  std::fill_n(static_cast<std::uint32_t*>(block), bytes / 4, kUnwritten);
}

void require_written(const void* first, std::size_t bytes) {
  for (std::size_t word = 0; word < bytes / 4; ++word) {
    if (static_cast<const Word*>(first)[word] != kUnwritten) continue;
    static_cast<void>(std::fputs("emulator: a read of memory that was never written\n", stderr));
    __sanitizer_print_stack_trace();
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace tacit::emulator

#ifdef TACIT_SANITIZER_address
// The linker's --wrap sends the compiler's checks of loads here. AddressSanitizer's own check comes
// first, since it knows whether the address may be read at all.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void __real___asan_loadN(const void* first, std::size_t bytes);
void __real___asan_load4(const void* first);
void __real___asan_load8(const void* first);
void __real___asan_load16(const void* first);

void __wrap___asan_loadN(const void* first, std::size_t bytes) {
  __real___asan_loadN(first, bytes);
  tacit::emulator::require_written(first, bytes);
}
void __wrap___asan_load4(const void* first) {
  __real___asan_load4(first);
  tacit::emulator::require_written(first, 4);
}
void __wrap___asan_load8(const void* first) {
  __real___asan_load8(first);
  tacit::emulator::require_written(first, 8);
}
void __wrap___asan_load16(const void* first) {
  __real___asan_load16(first);
  tacit::emulator::require_written(first, 16);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif
