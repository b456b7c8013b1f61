// The GPU's team: one thread block. All threads call each primitive with the same arguments, and
// each primitive ends in a barrier, so code above it needs neither thread indices nor barriers.
// One rule remains: what is read between two primitives must not be written by the second.
#pragma once

#include <cstdint>
#include <type_traits>

#include <cuda_runtime.h>

#include "core/block_shape.h"
#include "core/random.h"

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

class CudaTeam {
 public:
  using Real = float;
  using Int = std::int32_t;
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kWarp = 32;
  static constexpr int kRowPadding = kBlockRowPadding;

  TACIT_TEAM static int thread() { return static_cast<int>(threadIdx.x); }

  template <class Body>
  TACIT_TEAM void once(Body body) const {
    if (thread() == 0) body();
    __syncthreads();
  }

  // Calls body(i) for each i below count, in any order.
  template <class Body>
  TACIT_TEAM void each(int count, Body body) const {
    for (int i = thread(); i < count; i += kThreads) body(i);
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
    for (int row = thread() / kWarp; row < rows; row += kThreads / kWarp) {
      for (int column = thread() % kWarp; column < columns; column += kWarp)
        body(row, column, Real{});
    }
    __syncthreads();
  }

  // Calls body on references to the elements of the arrays, and writes the non-const ones back.
  // Here and below, the length of a float array is a multiple of 4.
  template <class Body, class... Floats>
  TACIT_TEAM void map(int count, Body body, Floats*... arrays) const {
    each(count / 4, [&](int quad) {
      const int i = 4 * quad;
      [&](auto... values) {
        TACIT_UNROLL
        for (int lane = 0; lane < 4; ++lane) body(values.lane[lane]...);
        (write_back(arrays + i, values), ...);
      }(load_quad(arrays + i)...);
    });
  }

  TACIT_TEAM void copy(float* target, const float* source, int count) const {
    each(count / 4, [&](int quad) {
      const int i = 4 * quad;
      store_quad(target + i, load_quad(source + i));
    });
  }

  // Returns the quickest place to read `source` from, which may be a copy in `buffer`.
  TACIT_TEAM const float* stage(float* buffer, const float* source, int count) const {
    copy(buffer, source, count);
    return buffer;
  }

  // An inclusive prefix sum. count is a multiple of 32. One warp does it, so it needs no partials.
  TACIT_TEAM void scan(std::int32_t* values, int count) const {
    if (thread() < kWarp) {
      const int share = count / kWarp;
      const int first = thread() * share;
      int own = 0;
      for (int i = first; i < first + share; ++i) own += values[i];
      int running = sum_of_lower_lanes(own);
      for (int i = first; i < first + share; ++i) values[i] = running += values[i];
    }
    __syncthreads();
  }

  // For use inside a body. Integers add up to the same bits in any order; floats would not.
  TACIT_TEAM void add(std::int64_t& total, std::int64_t term) const {
    atomicAdd(reinterpret_cast<unsigned long long*>(&total), static_cast<unsigned long long>(term));
  }

  // For use inside a body: sets a flag to 1, and is true for the one caller that found it at 0.
  TACIT_TEAM bool claim(float& flag) const { return atomicExch(&flag, 1.0F) == 0.0F; }

  // For use inside a body: gives each caller a number of its own, in no fixed order.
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
  template <class Float>
  TACIT_TEAM static void write_back(Float* target, const Quad& value) {
    if constexpr (!std::is_const_v<Float>) store_quad(target, value);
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
