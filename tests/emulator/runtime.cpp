// The emulator's device: memory, limits and thread blocks.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include <cuda_runtime.h>

#include "tests/emulator/device.h"
#include "tests/emulator/fibers.h"

namespace tacit::emulator {
namespace {

constexpr unsigned kWarp = 32;

// Exactly `bytes` long, so that AddressSanitizer sees the first byte beyond.
std::byte* allocate_unwritten(std::size_t bytes) {
  void* block = nullptr;
  if (posix_memalign(&block, 256, bytes) != 0) throw std::bad_alloc();
  mark_unwritten(block, bytes);
  return static_cast<std::byte*>(block);
}

struct Tiles {
  float left[16][16], right[16][8];
  unsigned short rows[32][8];
};

struct Block {
  Block(unsigned threads, std::size_t shared_bytes)
      : barrier(threads),
        exchange(threads),
        turns(threads),
        shared(allocate_unwritten(shared_bytes), std::free) {
    for (unsigned first = 0; first < threads; first += kWarp) warps.emplace_back(kWarp);
    tiles.resize(2 * warps.size());
  }

  Barrier barrier;
  std::vector<Barrier> warps;
  std::vector<int> exchange;
  std::vector<unsigned> turns;
  std::vector<Tiles> tiles;
  std::unique_ptr<std::byte, void (*)(void*)> shared;
};

std::vector<Block> blocks;  // Of the launch that is running.

Block& own_block() { return blocks[blockIdx.x]; }

// A warp's two sets take turns, so that one barrier for each instruction is enough.
Tiles& next_tiles() {
  Block& block = own_block();
  return block.tiles[2 * (threadIdx.x / kWarp) + block.turns[threadIdx.x]++ % 2];
}

std::map<const std::byte*, std::size_t> allocations;
std::set<const void*> pinned_blocks;
std::map<const void*, std::size_t> shared_allowances;
// Both show only once the host thread has waited for its stream.
thread_local cudaError_t pending_error = cudaSuccess;
thread_local std::vector<std::function<void()>> pending_copies;
std::mutex one_call;  // Host threads take turns at the card.

bool on_device(const void* pointer, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(pointer);
  auto found = allocations.upper_bound(first);
  if (found == allocations.begin()) return false;
  --found;
  return first + bytes <= found->first + found->second;
}

// Of a call that needs a context on the card.
cudaError_t context_status() {
  if (device().state == State::kFull) return cudaErrorMemoryAllocation;
  return device().state == State::kExclusive ? cudaErrorDevicesUnavailable : cudaSuccess;
}

}  // namespace

Device& device() {
  static Device state;
  return state;
}

void assume(bool condition) {
  if (condition) return;
  static_cast<void>(std::fputs("emulator: a kernel assumed something false\n", stderr));
  std::abort();
}

// As for a kernel of 128 registers.
int resident_blocks(int threads, std::size_t shared_bytes) {
  return std::min(512 / threads,
                  static_cast<int>((device().shared_bytes + 1024) / (shared_bytes + 1024)));
}

// Blocks run one after another, but no barrier lies between them, so ThreadSanitizer can still
// find a race between two blocks.
cudaError_t launch(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                   const std::function<void()>& thread) {
  const std::lock_guard lock(one_call);
  const auto allowance = shared_allowances.find(kernel);
  const std::size_t allowed =
      allowance == shared_allowances.end() ? std::size_t{48} * 1024 : allowance->second;
  if (grid.x == 0 || block.x > 1024 || shared_bytes > allowed) return cudaErrorInvalidValue;
  device().launches.push_back({block.x, shared_bytes});
  if (device().launches.size() == device().failing_launch) {
    pending_error = cudaErrorLaunchFailure;
    return cudaSuccess;  // A real fault shows only at the next synchronisation, too.
  }
  for (unsigned index = 0; index < grid.x; ++index) blocks.emplace_back(block.x, shared_bytes);
  run_threads(grid.x, block.x, thread);
  blocks.clear();
  return cudaSuccess;
}

}  // namespace tacit::emulator

namespace emulator = tacit::emulator;

std::byte* tacit::dynamic_shared_memory() { return emulator::own_block().shared.get(); }

unsigned tacit::tensor::to_tf32(float value) {
  return (std::bit_cast<unsigned>(value) + (std::isfinite(value) ? 0x1000U : 0U)) & 0xFFFFE000U;
}

// The fragments are those of mma.m16n8k8 in the PTX manual.
void tacit::tensor::multiply_add(float (&sums)[4], const unsigned (&left)[4],
                                 const unsigned (&right)[2]) {
  const unsigned group = threadIdx.x % emulator::kWarp / 4;
  const unsigned member = threadIdx.x % 4;
  emulator::Tiles& tiles = emulator::next_tiles();
  for (unsigned i = 0; i < 4; ++i)
    tiles.left[group + i % 2 * 8][member + i / 2 * 4] = std::bit_cast<float>(left[i]);
  for (unsigned i = 0; i < 2; ++i)
    tiles.right[member + 4 * i][group] = std::bit_cast<float>(right[i]);
  __syncwarp();
  for (unsigned i = 0; i < 4; ++i) {
    for (unsigned k = 0; k < 8; ++k)
      sums[i] += tiles.left[group + i / 2 * 8][k] * tiles.right[k][2 * member + i % 2];
  }
}

unsigned tacit::bf16::pack_pair(float low, float high) {
  const auto rounded = [](float value) {
    const auto bits = std::bit_cast<unsigned>(value);
    return std::isnan(value) ? 0x7FFFU : (bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U;
  };
  return rounded(low) | rounded(high) << 16U;
}

template <bool Transposed>
void tacit::bf16::load_squares(unsigned (&squares)[4], const unsigned short* row) {
  emulator::assume(reinterpret_cast<std::uintptr_t>(row) % 16 == 0);
  const unsigned lane = threadIdx.x % emulator::kWarp;
  emulator::Tiles& tiles = emulator::next_tiles();
  emulator::require_written(row, sizeof(tiles.rows[lane]));
  std::memcpy(tiles.rows[lane], row, sizeof(tiles.rows[lane]));
  __syncwarp();
  for (unsigned square = 0; square < 4; ++square) {
    const auto element = [&](unsigned column) -> unsigned {
      return Transposed ? tiles.rows[8 * square + column][lane / 4]
                        : tiles.rows[8 * square + lane / 4][column];
    };
    squares[square] = element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16U;
  }
}
template void tacit::bf16::load_squares<false>(unsigned (&)[4], const unsigned short*);
template void tacit::bf16::load_squares<true>(unsigned (&)[4], const unsigned short*);

// Those of mma.m16n8k16.
void tacit::bf16::multiply_add(float (&sums)[4], const unsigned (&left)[4], unsigned upper,
                               unsigned lower) {
  const unsigned group = threadIdx.x % emulator::kWarp / 4;
  const unsigned member = threadIdx.x % 4;
  emulator::Tiles& tiles = emulator::next_tiles();
  for (unsigned half = 0; half < 2; ++half) {
    const auto widened = [&](unsigned pair) {
      return std::bit_cast<float>(pair >> (16 * half) << 16U);
    };
    for (unsigned i = 0; i < 4; ++i)
      tiles.left[group + i % 2 * 8][2 * member + half + i / 2 * 8] = widened(left[i]);
    tiles.right[2 * member + half][group] = widened(upper);
    tiles.right[2 * member + half + 8][group] = widened(lower);
  }
  __syncwarp();
  for (unsigned i = 0; i < 4; ++i) {
    for (unsigned k = 0; k < 16; ++k)
      sums[i] += tiles.left[group + i / 2 * 8][k] * tiles.right[k][2 * member + i % 2];
  }
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

void __syncthreads() { emulator::own_block().barrier.wait(); }

void __syncwarp() { emulator::own_block().warps[threadIdx.x / emulator::kWarp].wait(); }

float __shfl_xor_sync(unsigned mask, float value, int distance) {
  emulator::assume(mask == 0xFFFFFFFFU);
  std::vector<int>& exchange = emulator::own_block().exchange;
  exchange[threadIdx.x] = std::bit_cast<int>(value);
  __syncwarp();
  value = std::bit_cast<float>(exchange[threadIdx.x ^ distance]);
  __syncwarp();
  return value;
}

int __shfl_up_sync(unsigned mask, int value, int distance) {
  emulator::assume(mask == 0xFFFFFFFFU);
  emulator::Block& block = emulator::own_block();
  emulator::Barrier& warp = block.warps[threadIdx.x / emulator::kWarp];
  block.exchange[threadIdx.x] = value;
  warp.wait();
  if (static_cast<int>(threadIdx.x % emulator::kWarp) >= distance) {
    value = block.exchange[threadIdx.x - distance];
  }
  warp.wait();
  return value;
}

bool __isGlobal(const void* pointer) { return emulator::on_device(pointer, 0); }

void __trap() { std::abort(); }

float4 __ldcg(const float4* source) {
  emulator::assume(__isGlobal(source));
  return *source;
}

void __stcg(float4* target, float4 value) {
  emulator::assume(__isGlobal(target));
  *target = value;
}

const char* cudaGetErrorString(cudaError_t status) {
  constexpr const char* kNames[] = {"no error",           "invalid argument", "out of memory",
                                    "launch failure",     "no device",        "stub library",
                                    "device unavailable", "no kernel image"};
  return kNames[status];
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = emulator::device().driver;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  emulator::Device& device = emulator::device();
  if (device.state == emulator::State::kAbsent) return cudaErrorNoDevice;
  ++device.openings;
  *properties = {"block emulator", device.architecture / 10, device.architecture % 10, 1,
                 device.shared_bytes};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  const std::lock_guard lock(emulator::one_call);
  *total_bytes = emulator::device().memory_bytes;
  *free_bytes = *total_bytes - emulator::device().allocated_bytes;
  return emulator::context_status();
}

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  const std::lock_guard lock(emulator::one_call);
  emulator::Device& device = emulator::device();
  if (device.allocated_bytes + bytes > device.memory_bytes) return cudaErrorMemoryAllocation;
  device.allocated_bytes += bytes;
  ++device.allocations;
  *block = emulator::allocate_unwritten(bytes);
  emulator::allocations[static_cast<std::byte*>(*block)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* block) {
  const std::lock_guard lock(emulator::one_call);
  const auto allocation = emulator::allocations.extract(static_cast<std::byte*>(block));
  emulator::assume(!allocation.empty());
  emulator::device().allocated_bytes -= allocation.mapped();
  std::free(block);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind /*kind*/, cudaStream_t /*stream*/) {
  const std::lock_guard lock(emulator::one_call);
  if (!emulator::on_device(source, bytes) || !emulator::pinned_blocks.contains(target))
    return cudaErrorInvalidValue;
  ++emulator::device().copies;
  emulator::require_written(source, bytes);
  emulator::pending_copies.emplace_back([=] { std::memcpy(target, source, bytes); });
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {0, emulator::device().architecture, emulator::device().widest_block};
  return emulator::device().state == emulator::State::kOtherCode ? cudaErrorNoKernelImageForDevice
                                                                 : emulator::context_status();
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  const std::lock_guard lock(emulator::one_call);
  if (static_cast<std::size_t>(bytes) > emulator::device().shared_bytes)
    return cudaErrorInvalidValue;
  emulator::shared_allowances[kernel] = bytes;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** block, std::size_t bytes) {
  const std::lock_guard lock(emulator::one_call);
  *block = emulator::allocate_unwritten(bytes);
  emulator::pinned_blocks.insert(*block);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* block) {
  const std::lock_guard lock(emulator::one_call);
  emulator::pinned_blocks.erase(block);
  std::free(block);
  return cudaSuccess;
}

// A launch has ended when it returns, so streams need no state.
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* /*stream*/, unsigned /*flags*/) {
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }

// A wait for any other kind of event would spin.
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* /*event*/, unsigned flags) {
  return (flags & cudaEventBlockingSync) != 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaEventDestroy(cudaEvent_t /*event*/) { return cudaSuccess; }

cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) { return cudaSuccess; }

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  for (const auto& copy : std::exchange(emulator::pending_copies, {})) copy();
  return std::exchange(emulator::pending_error, cudaSuccess);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
