// Finds reads of memory that was never written, as compute-sanitizer's initcheck does on a card.
// Fresh memory holds one special word, and under AddressSanitizer every load is checked for it.
#pragma once

#include <cstddef>

namespace tacit::emulator {

// For new memory, and for memory that a pool lends again.
void mark_unwritten(void* block, std::size_t bytes);

// Ends the program, with a stack trace, if the bytes hold that word.
void require_written(const void* first, std::size_t bytes);

}  // namespace tacit::emulator
