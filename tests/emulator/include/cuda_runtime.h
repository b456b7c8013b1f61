// Stands in for CUDA, so that the real kernels and the real launcher compile as plain C++.
// A CUDA thread is a host thread and __syncthreads is a barrier, so the sanitizers see the same
// accesses and the same ordering as a GPU would. The runtime's calls that spin while they wait are
// left out, so a launcher that uses one does not compile.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>

#include "tests/emulator/unwritten.h"

// The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

#define __global__
#define __launch_bounds__(...)
#define __builtin_assume(condition) tacit::emulator::assume(condition)
#define __logf std::log
#define __sinf std::sin
#define __cosf std::cos
#define __CUDA_ARCH_LIST__ 750, 900
#define CUDART_VERSION 13000  // NOLINT(modernize-macro-to-enum)
#define QUALIFIERS inline     // Of cuRAND's Philox.

// Sanitizers report a vector access that is not aligned, as a GPU does.
struct alignas(8) float2 {
  float x, y;
};
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) int4 {
  int x, y, z, w;
};
struct uint4 {
  unsigned x, y, z, w;
};
struct dim3 {
  explicit constexpr dim3(unsigned x = 1) noexcept : x(x) {}
  unsigned x;
};

extern thread_local dim3 threadIdx;
extern thread_local dim3 blockIdx;
extern thread_local dim3 blockDim;

void __syncthreads();
void __syncwarp();
float __shfl_xor_sync(unsigned mask, float value, int distance);
int __shfl_up_sync(unsigned mask, int value, int distance);
bool __isGlobal(const void* pointer);
[[noreturn]] void __trap();

// These two pass by the L1 cache, so they take only addresses of global memory.
float4 __ldcg(const float4* source);
void __stcg(float4* target, float4 value);

// Like the real one, this gives 0 for a denominator of 2^126 or more.
inline float __fdividef(float numerator, float denominator) {
  return numerator * (std::abs(denominator) >= 0x1p126F ? 0.0F : 1.0F / denominator);
}

// Relaxed, so that it orders nothing else.
template <class Integer>
Integer atomicAdd(Integer* total, Integer term) {
  const Integer old = __atomic_fetch_add(total, term, __ATOMIC_RELAXED);
  tacit::emulator::require_written(&old, sizeof(old));
  return old;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
inline float atomicExch(float* target, float value) {
  float old = 0;
  __atomic_exchange(target, &value, &old, __ATOMIC_RELAXED);
  tacit::emulator::require_written(&old, sizeof(old));
  return old;
}

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorLaunchFailure,
  cudaErrorNoDevice,
  cudaErrorStubLibrary,
  cudaErrorDevicesUnavailable,
  cudaErrorNoKernelImageForDevice
};
enum cudaMemcpyKind { cudaMemcpyDeviceToHost };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
constexpr unsigned cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventBlockingSync = 1;
constexpr unsigned cudaEventDisableTiming = 2;
using cudaStream_t = struct EmulatedStream*;
using cudaEvent_t = struct EmulatedEvent*;
struct cudaFuncAttributes {
  int numRegs, ptxVersion, maxThreadsPerBlock;
};
struct cudaDeviceProp {
  const char* name;
  int major, minor, multiProcessorCount;
  std::size_t sharedMemPerBlockOptin;
};

namespace tacit {

std::byte* dynamic_shared_memory();

// The instructions of nets/passes_bf16.h.
namespace bf16 {
unsigned pack_pair(float low, float high);
template <bool Transposed>
void load_squares(unsigned (&squares)[4], const unsigned short* row);
void multiply_add(float (&sums)[4], const unsigned (&left)[4], unsigned upper, unsigned lower);
}  // namespace bf16

// Those of nets/layers_tf32.h.
namespace tensor {
unsigned to_tf32(float value);
void multiply_add(float (&sums)[4], const unsigned (&left)[4], const unsigned (&right)[2]);
}  // namespace tensor

namespace emulator {

void assume(bool condition);
cudaError_t launch(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                   const std::function<void()>& thread);
int resident_blocks(int threads, std::size_t shared_bytes);

}  // namespace emulator
}  // namespace tacit

const char* cudaGetErrorString(cudaError_t status);
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes);
cudaError_t cudaMalloc(void** block, std::size_t bytes);
cudaError_t cudaFree(void* block);
cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMallocHost(void** block, std::size_t bytes);
cudaError_t cudaFreeHost(void* block);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int bytes);

// An emulated cubin holds the address of a kernel that the test was compiled with.
using cudaLibrary_t = struct EmulatedLibrary*;
using cudaKernel_t = struct EmulatedKernel*;
template <class... Options>
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, Options... /*options*/) {
  __builtin_memcpy(static_cast<void*>(library), image, sizeof(void*));
  return cudaSuccess;
}
inline cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library,
                                        const char* /*name*/) {
  *kernel = reinterpret_cast<cudaKernel_t>(library);
  return cudaSuccess;
}
inline cudaError_t cudaLibraryUnload(cudaLibrary_t /*library*/) { return cudaSuccess; }

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* /*kernel*/,
                                                          int threads, std::size_t shared_bytes) {
  *blocks = tacit::emulator::resident_blocks(threads, shared_bytes);
  return cudaSuccess;
}

template <class... Arguments>
cudaError_t cudaLaunchKernel(void (*kernel)(Arguments...), dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t /*stream*/) {
  const auto call = [&]<std::size_t... I>(std::index_sequence<I...>) {
    kernel(*static_cast<Arguments*>(arguments[I])...);
  };
  return tacit::emulator::launch(reinterpret_cast<const void*>(kernel), grid, block, shared_bytes,
                                 [&] { call(std::index_sequence_for<Arguments...>{}); });
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
