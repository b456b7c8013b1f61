// The emulator's device: memory, limits and thread blocks.
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include <cuda_runtime.h>
#include <pthread.h>

#include "kernels/launch/cuda_entries.h"
#include "tests/emulator/device.h"

namespace tacit::emulator {
namespace {

constexpr unsigned kWarp = 32;

class Barrier {
 public:
  explicit Barrier(unsigned threads) { pthread_barrier_init(&barrier_, nullptr, threads); }
  ~Barrier() { pthread_barrier_destroy(&barrier_); }
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;

  void wait() { pthread_barrier_wait(&barrier_); }

 private:
  pthread_barrier_t barrier_{};
};

// Exactly `bytes` long, so that AddressSanitizer sees the first byte beyond.
std::byte* allocate_nan(std::size_t bytes) {
  void* block = nullptr;
  if (posix_memalign(&block, 256, bytes) != 0) throw std::bad_alloc();
  return static_cast<std::byte*>(std::memset(block, 0xFF, bytes));
}

struct Tiles {
  float left[16][8], right[8][8];
};

struct Block {
  Block(unsigned threads, std::size_t shared_bytes)
      : barrier(threads), exchange(threads), shared(allocate_nan(shared_bytes), std::free) {
    for (unsigned first = 0; first < threads; first += kWarp) warps.emplace_back(kWarp);
    tiles.resize(2 * warps.size());
  }

  Barrier barrier;
  std::deque<Barrier> warps;
  std::vector<int> exchange;
  std::vector<Tiles> tiles;
  std::unique_ptr<std::byte, void (*)(void*)> shared;
};

thread_local Block* own_block = nullptr;
std::map<const std::byte*, std::size_t> allocations;
std::map<const void*, std::size_t> shared_allowances;
cudaError_t pending_error = cudaSuccess;

bool on_device(const void* pointer, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(pointer);
  auto found = allocations.upper_bound(first);
  if (found == allocations.begin()) return false;
  --found;
  return first + bytes <= found->first + found->second;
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

// Blocks run one after another, but no barrier lies between them, so ThreadSanitizer can still
// find a race between two blocks.
cudaError_t launch(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                   const std::function<void()>& thread) {
  const auto allowance = shared_allowances.find(kernel);
  const std::size_t allowed =
      allowance == shared_allowances.end() ? std::size_t{48} * 1024 : allowance->second;
  if (grid.x == 0 || block.x > 1024 || shared_bytes > allowed) return cudaErrorInvalidValue;
  device().last_shared_bytes = shared_bytes;
  if (++device().launches == device().failing_launch) {
    pending_error = cudaErrorLaunchFailure;
    return cudaSuccess;  // A real fault shows only at the next synchronisation, too.
  }
  std::deque<Block> blocks;
  for (unsigned index = 0; index < grid.x; ++index) blocks.emplace_back(block.x, shared_bytes);
  std::vector<std::jthread> threads;
  for (unsigned index = 0; index < block.x; ++index) {
    threads.emplace_back([&, index] {
      threadIdx.x = index;
      for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
        own_block = &blocks[blockIdx.x];
        thread();
      }
    });
  }
  return cudaSuccess;
}

}  // namespace tacit::emulator

namespace emulator = tacit::emulator;

std::byte* tacit::dynamic_shared_memory() { return emulator::own_block->shared.get(); }

unsigned tacit::tensor::to_tf32(float value) {
  return (std::bit_cast<unsigned>(value) + (std::isfinite(value) ? 0x1000U : 0U)) & 0xFFFFE000U;
}

// The fragments are those of mma.m16n8k8 in the PTX manual. A warp's two sets of tiles take turns,
// so that one barrier is enough.
void tacit::tensor::multiply_add(float (&sums)[4], const unsigned (&left)[4],
                                 const unsigned (&right)[2]) {
  static thread_local unsigned turn = 0;
  const unsigned warp = threadIdx.x / emulator::kWarp;
  const unsigned group = threadIdx.x % emulator::kWarp / 4;
  const unsigned member = threadIdx.x % 4;
  emulator::Tiles& tiles = emulator::own_block->tiles[2 * warp + turn++ % 2];
  for (unsigned i = 0; i < 4; ++i)
    tiles.left[group + i % 2 * 8][member + i / 2 * 4] = std::bit_cast<float>(left[i]);
  for (unsigned i = 0; i < 2; ++i)
    tiles.right[member + 4 * i][group] = std::bit_cast<float>(right[i]);
  emulator::own_block->warps[warp].wait();
  for (unsigned i = 0; i < 4; ++i) {
    for (unsigned k = 0; k < 8; ++k)
      sums[i] += tiles.left[group + i / 2 * 8][k] * tiles.right[k][2 * member + i % 2];
  }
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

thread_local dim3 threadIdx;
thread_local dim3 blockIdx;

void __syncthreads() { emulator::own_block->barrier.wait(); }

int __shfl_up_sync(unsigned mask, int value, int distance) {
  emulator::assume(mask == 0xFFFFFFFFU);
  emulator::Block& block = *emulator::own_block;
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

const char* cudaGetErrorString(cudaError_t status) {
  constexpr const char* kNames[] = {"no error", "invalid argument", "out of memory",
                                    "launch failure"};
  return kNames[status];
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = 13000;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"block emulator", 9, 0, 1, emulator::device().shared_bytes};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  *total_bytes = emulator::device().memory_bytes;
  *free_bytes = *total_bytes - emulator::device().allocated_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  emulator::Device& device = emulator::device();
  if (device.allocated_bytes + bytes > device.memory_bytes) return cudaErrorMemoryAllocation;
  device.allocated_bytes += bytes;
  *block = emulator::allocate_nan(bytes);
  emulator::allocations[static_cast<std::byte*>(*block)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* block) {
  const auto allocation = emulator::allocations.extract(static_cast<std::byte*>(block));
  emulator::assume(!allocation.empty());
  emulator::device().allocated_bytes -= allocation.mapped();
  std::free(block);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind) {
  const bool uploads = kind == cudaMemcpyHostToDevice;
  if (emulator::on_device(target, bytes) != uploads ||
      emulator::on_device(source, bytes) == uploads) {
    return cudaErrorInvalidValue;
  }
  std::memcpy(target, source, bytes);
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {0, emulator::device().architecture};
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/,
                                                          int /*threads*/,
                                                          std::size_t shared_bytes) {
  *blocks = static_cast<int>(emulator::device().shared_bytes / (shared_bytes + 1024));
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  if (static_cast<std::size_t>(bytes) > emulator::device().shared_bytes)
    return cudaErrorInvalidValue;
  emulator::shared_allowances[kernel] = bytes;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, std::nullptr_t /*stream*/) {
  const auto entry = reinterpret_cast<tacit::CudaEntry>(const_cast<void*>(kernel));
  return emulator::launch(kernel, grid, block, shared_bytes, [&] {
    entry(*static_cast<const tacit::BlockWork**>(arguments[0]), *static_cast<int*>(arguments[1]),
          *static_cast<int*>(arguments[2]));
  });
}

cudaError_t cudaDeviceSynchronize() { return std::exchange(emulator::pending_error, cudaSuccess); }

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
