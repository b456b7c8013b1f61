// The GPU's team: one thread block. All threads call each primitive with the same arguments, and
// each primitive ends in a barrier, so code above it needs neither thread indices nor barriers.
// One rule remains: a value that all threads read between two primitives must not be written by
// the second primitive, which a fast thread may enter while a slow one still reads.
#pragma once

#include <cstdint>
#include <type_traits>

#include <cuda_runtime.h>

#include "core/block_shape.h"
#include "core/random.h"
#include "core/streamed.h"

namespace tacit {

// Four neighbouring floats, moved by one 128-bit access.
struct alignas(16) Quad {
  float lane[4];
};

TACIT_TEAM Quad load_quad(const float* source) {
  const float4 value = *reinterpret_cast<const float4*>(source);
  return {{value.x, value.y, value.z, value.w}};
}

TACIT_TEAM void store_quad(float* target, const Quad& quad) {
  *reinterpret_cast<float4*>(target) = {quad.lane[0], quad.lane[1], quad.lane[2], quad.lane[3]};
}

TACIT_TEAM Quad load_quad(Streamed<const float> source) {
  const float4 value = __ldcg(reinterpret_cast<const float4*>(source.data));
  return {{value.x, value.y, value.z, value.w}};
}

TACIT_TEAM Quad load_quad(Streamed<float> source) {
  return load_quad(Streamed<const float>{source.data});
}

TACIT_TEAM void store_quad(Streamed<float> target, const Quad& quad) {
  __stcg(reinterpret_cast<float4*>(target.data),
         {quad.lane[0], quad.lane[1], quad.lane[2], quad.lane[3]});
}

TACIT_TEAM Quad filled_quad(float value) { return {{value, value, value, value}}; }

// maximum, in one instruction where the card has it.
TACIT_TEAM float floored(float value, float floor) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(value) : "f"(floor));
  return value;
#else
  return maximum(value, floor);
#endif
}

class CudaTeam {
 public:
  using Real = float;
  using Int = std::int32_t;
  static constexpr int kWarp = 32;
  static constexpr int kRowPadding = kBlockRowPadding;
  static constexpr bool kPacksNets = false;

  TACIT_TEAM static int thread() { return static_cast<int>(threadIdx.x); }
  TACIT_TEAM static int threads() { return static_cast<int>(blockDim.x); }

  template <class Body>
  TACIT_TEAM void once(Body body) const {
    if (thread() == 0) body();
    __syncthreads();
  }

  // Calls body(i) for each i below count, in any order.
  template <class Body>
  TACIT_TEAM void each(int count, Body body) const {
    TACIT_UNROLL_NEVER
    for (int i = thread(); i < count; i += threads()) body(i);
    __syncthreads();
  }

  // As each, for a body that handles the lanes from i on. Unless count is a multiple of
  // kLaneMultiple, a CPU's last lanes lie beyond it.
  template <class Body>
  TACIT_TEAM void each_lane(int count, Body body) const {
    each(count, body);
  }

  // As each_lane, where speed matters, for a multiple of kLaneMultiple. The type of `lanes` in
  // body(i, lanes) says how many it takes.
  template <class Body>
  TACIT_TEAM void each_wide(int count, Body body) const {
    each(count, [&](int i) { body(i, Real{}); });
  }

  // Calls body(row, column, lanes) for the lanes of a matrix.
  template <class Body>
  TACIT_TEAM void each_cell(int rows, int columns, Body body) const {
    TACIT_UNROLL_NEVER
    for (int row = thread() / kWarp; row < rows; row += threads() / kWarp) {
      for (int column = thread() % kWarp; column < columns; column += kWarp)
        body(row, column, Real{});
    }
    __syncthreads();
  }

  // Calls body on references to the elements of the arrays, and writes the non-const ones back.
  // Here and below, the length of a float array is a multiple of 4.
  template <class Body, class... Arrays>
  TACIT_TEAM void map(int count, Body body, Arrays... arrays) const {
    each_quad<4>(
        count,
        [&](int i, auto... values) {
          TACIT_UNROLL
          for (int lane = 0; lane < 4; ++lane) body(values.lane[lane]...);
          (write_back(arrays + i, values), ...);
        },
        arrays...);
  }

  TACIT_TEAM void copy(float* target, const float* source, int count) const {
    each_quad<4>(
        count, [&](int i, const Quad& values) { store_quad(target + i, values); }, source);
  }

  // Returns the quickest place to read `source` from, which may be a copy in `buffer`. The source
  // is in the job's lasting memory.
  TACIT_TEAM const float* stage(float* buffer, const float* source, int count) const {
    each_quad<8>(
        count, [&](int i, const Quad& values) { store_quad(buffer + i, values); },
        Streamed<const float>{source});
    return buffer;
  }

  // An inclusive prefix sum within each of `groups` groups of kScanGroup values.
  static constexpr int kScanGroup = 4 * kWarp;
  // NOLINTNEXTLINE(readability-non-const-parameter): it is written as quads.
  TACIT_TEAM void scan(std::int32_t* values, int groups) const {
    each(groups * kWarp, [&](int quad) {
      auto& own = *reinterpret_cast<int4*>(values + 4 * quad);
      int4 sums = own;
      sums.w += sums.z += sums.y += sums.x;
      const int before = sum_of_lower_lanes(sums.w);
      own = {before + sums.x, before + sums.y, before + sums.z, before + sums.w};
    });
  }

  // For use inside a body. Integers add up to the same bits in any order; floats would not.
  // Shared memory adds only 32 bits at once, so the halves go in turn, with the carry.
  TACIT_TEAM void add(std::int64_t& total, std::int64_t term) const {
    auto* halves = reinterpret_cast<unsigned*>(&total);
    const auto low = static_cast<unsigned>(term);
    const unsigned carry = atomicAdd(halves, low) + low < low ? 1 : 0;
    atomicAdd(halves + 1, static_cast<unsigned>(static_cast<std::uint64_t>(term) >> 32U) + carry);
  }

  // For use inside a body: sets a flag to 1, and is true for the one caller that found it at 0.
  TACIT_TEAM bool claim(float& flag) const { return atomicExch(&flag, 1.0F) == 0.0F; }

  // For use inside a body: sets a flag to 1, which other teams may do at the same time.
  TACIT_TEAM void raise(float& flag) const { claim(flag); }

  // For use inside a body: gives each caller a number of its own, in no fixed order. A CPU counts.
  TACIT_TEAM int take_number(std::int32_t& next) const { return atomicAdd(&next, 1); }

  // Draw d of the stream makes the noise of values 4d to 4d + 3.
  TACIT_TEAM void add_normals(float* values, int count, float deviation,
                              const Stream& stream) const {
    each(count / 4, [&](int quad) {
      const int i = 4 * quad;
      const auto draw = stream.draw(quad);
      const auto low = normal_pair(draw.x, draw.y);
      const auto high = normal_pair(draw.z, draw.w);
      const Quad old = load_quad(values + i);
      store_quad(values + i,
                 {{old.lane[0] + deviation * low.first, old.lane[1] + deviation * low.second,
                   old.lane[2] + deviation * high.first, old.lane[3] + deviation * high.second}});
    });
  }

 private:
  // Calls body(i, the quads at i). A thread loads `Batch` quads of each array before it uses any,
  // so that their waits for global memory overlap.
  template <int Batch, class Body, class... Arrays>
  TACIT_TEAM static void each_quad(int count, Body body, Arrays... arrays) {
    struct Quads {
      Quad at[Batch];
    };
    const int spacing = 4 * threads();
    TACIT_UNROLL_NEVER
    for (int first = 4 * thread(); first < count; first += Batch * spacing) {
      const auto fetch = [&](auto array) {
        Quads quads = {};
        TACIT_UNROLL
        for (int k = 0; k < Batch; ++k) {
          if (first + k * spacing < count) quads.at[k] = load_quad(array + (first + k * spacing));
        }
        return quads;
      };
      [&](const auto&... quads) {
        TACIT_UNROLL
        for (int k = 0; k < Batch; ++k) {
          if (first + k * spacing < count) body(first + k * spacing, quads.at[k]...);
        }
      }(fetch(arrays)...);
    }
    __syncthreads();
  }

  template <class Array>
  TACIT_TEAM static void write_back(Array target, const Quad& value) {
    if constexpr (!std::is_same_v<Array, const float*>) store_quad(target, value);
  }

  TACIT_TEAM static int sum_of_lower_lanes(int value) {
    int sum = value;
    TACIT_UNROLL
    for (int distance = 1; distance < kWarp; distance *= 2) {
      const int lower = __shfl_up_sync(0xFFFFFFFFU, sum, distance);
      if (thread() % kWarp >= distance) sum += lower;
    }
    return sum - value;
  }
};

}  // namespace tacit
