// Annotations that let one source compile for the host, the device and the block emulator.
#pragma once

// TACIT_INLINE marks a small function that runs anywhere. It must never be emitted on its own: the
// CPU kernels are compiled once per instruction set, and the linker would keep an arbitrary copy.
// TACIT_TEAM marks a function that is a template over the team, which all its members call.
#ifdef __CUDACC__
#define TACIT_INLINE __host__ __device__ __forceinline__
#define TACIT_INLINE_LAMBDA
#define TACIT_TEAM __device__ __forceinline__
#define TACIT_UNROLL _Pragma("unroll")
#define TACIT_UNROLL_BY_4 _Pragma("unroll 4")
#define TACIT_UNROLL_BY_8 _Pragma("unroll 8")
#define TACIT_UNROLL_NEVER _Pragma("unroll 1")
#define TACIT_UNROLL_ON_DEVICE TACIT_UNROLL
#define TACIT_UNROLL_BY_4_ON_HOST TACIT_UNROLL_NEVER
#else
#define TACIT_INLINE __attribute__((always_inline)) inline
#define TACIT_INLINE_LAMBDA __attribute__((always_inline))
#define TACIT_TEAM inline
// Under a sanitizer, unrolling checks nothing more and takes several times as long to compile.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TACIT_UNROLL TACIT_UNROLL_NEVER
#define TACIT_UNROLL_BY_4 TACIT_UNROLL_NEVER
#define TACIT_UNROLL_BY_8 TACIT_UNROLL_NEVER
#else
#define TACIT_UNROLL _Pragma("GCC unroll 16")
#define TACIT_UNROLL_BY_4 _Pragma("GCC unroll 4")
#define TACIT_UNROLL_BY_8 _Pragma("GCC unroll 8")
#endif
#define TACIT_UNROLL_NEVER _Pragma("GCC unroll 1")
#define TACIT_UNROLL_ON_DEVICE TACIT_UNROLL_NEVER
#define TACIT_UNROLL_BY_4_ON_HOST TACIT_UNROLL_BY_4
#endif

// Set where CUDA's intrinsics exist, on a device or as the emulator's stand-ins.
#if defined(__CUDA_ARCH__) || defined(TACIT_EMULATOR)
#define TACIT_DEVICE_INTRINSICS
#endif

namespace tacit {

template <class Integer>
TACIT_INLINE constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
TACIT_INLINE constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace tacit
