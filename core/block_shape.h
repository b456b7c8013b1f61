// What the host must know of a thread block, to size and launch it.
#pragma once

#include <cstddef>

namespace tacit {

// A block has this many threads, or for a learner more where the card has room for them, and fewer
// where that lets a multiprocessor hold twice as many runs.
constexpr int kBlockThreads = 128;
constexpr int kNarrowestBlock = 64;
constexpr int kWidestBlock = 384;

// A learner's shared memory begins with a copy of its settings and of its arrays' addresses.
constexpr std::size_t kBlockHeaderBytes = 1344;

// Makes a matrix's stride an odd number of quads, which spreads a column over all the banks.
constexpr int kBlockRowPadding = 4;

}  // namespace tacit
