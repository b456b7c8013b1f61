// What the host must know of a thread block, to size and launch it.
#pragma once

namespace tacit {

constexpr int kBlockThreads = 128;

// Makes a matrix's stride an odd number of quads, which spreads a column over all the banks.
constexpr int kBlockRowPadding = 4;

}  // namespace tacit
