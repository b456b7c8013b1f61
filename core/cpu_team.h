// The CPU's team: one thread that uses SIMD. core/cuda_team.h documents each primitive.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/random.h"
#include "core/streamed.h"

namespace tacit {

// The widest width is in the type so that each instruction set gets symbols of its own.
template <int Lanes>
class SimdTeam {
 public:
  using Real = FloatLanes;
  using Int = IntLanes;
  static constexpr int kRowPadding = 0;

  void (*stop_check)() = nullptr;  // It throws to give up the team's work.

  // Each layer product calls this, since one step of a kernel with wide nets can take many seconds.
  void heed_stop() const {
    if (stop_check != nullptr) stop_check();
  }

  template <class Body>
  void once(Body body) const {
    body();
  }

  template <class Body>
  void each(int count, Body body) const {
    for (int i = 0; i < count; ++i) body(i);
  }

  template <class Body>
  void each_lane(int count, Body body) const {
    for (int i = 0; i < count; i += kLanes) body(i);
  }

  template <class Body>
  void each_wide(int count, Body body) const {
    int i = 0;
    for (; i + Lanes <= count; i += Lanes) body(i, WideFloats{});
    if constexpr (Lanes > kLanes) {
      if (i < count) body(i, Real{});
    }
  }

  template <class Body>
  void each_cell(int rows, int columns, Body body) const {
    for (int row = 0; row < rows; ++row) {
      each_wide(columns, [&](int column, auto lanes) { body(row, column, lanes); });
    }
  }

  template <class Body, class... Arrays>
  void map(int count, Body body, Arrays... arrays) const {
    map_plain(count, body, plain(arrays)...);
  }

  void copy(float* target, const float* source, int count) const {
    std::memcpy(target, source, sizeof(float) * count);
  }

  const float* stage(float* /*buffer*/, const float* source, int /*count*/) const { return source; }

  static constexpr int kScanGroup = 128;
  void scan(std::int32_t* values, int groups) const {
    for (int group = 0; group < groups; ++group, values += kScanGroup) {
      for (int i = 1; i < kScanGroup; ++i) values[i] += values[i - 1];
    }
  }

  void add(std::int64_t& total, std::int64_t term) const { total += term; }

  bool claim(float& flag) const { return std::exchange(flag, 1.0F) == 0.0F; }

  void raise(float& flag) const {
    float one = 1;
    __atomic_store(&flag, &one, __ATOMIC_RELAXED);
  }

  void add_normals(float* values, int count, float deviation, const Stream& stream) const {
    int i = 0;
    for (; i + kNormalsPerGroup <= count; i += kNormalsPerGroup) {
      add_normal_group(values + i, i / 4, deviation, stream);
    }
    if (i < count) {
      float tail[kNormalsPerGroup] = {};
      copy(tail, values + i, count - i);
      add_normal_group(tail, i / 4, deviation, stream);
      copy(values + i, tail, count - i);
    }
  }

 private:
  static constexpr int kInterleaved = 4;
  static constexpr int kNormalsPerGroup = 4 * Lanes * kInterleaved;

  template <class Float>
  TACIT_INLINE static Float* plain(Float* array) {
    return array;
  }
  TACIT_INLINE static float* plain(Streamed<float> array) { return array.data; }

  template <class Body, class... Floats>
  static void map_plain(int count, Body body, Floats*... arrays) {
    int i = 0;
    for (; i + Lanes <= count; i += Lanes) {
      [&](auto... values) {
        body(values...);
        (write_back(arrays + i, values), ...);
      }(load<WideFloats>(arrays + i)...);
    }
    for (; i < count; ++i) body(arrays[i]...);
  }

  template <class Float>
  TACIT_INLINE static void write_back(Float* target, WideFloats value) {
    if constexpr (!std::is_const_v<Float>) store(target, value);
  }

  static void add_normal_group(float* values, int first_draw, float deviation, Stream stream) {
    // Draw d makes values 4d to 4d + 3, as in a CUDA thread. This order of draws over the lanes
    // lets an in-lane transposition put them there.
    const auto lane = count_from<WideInts>(0);
    const WideInts order = (lane & 3) * (Lanes / 4) + (lane >> 2);
    Draw<WideWords> draws[kInterleaved];
    TACIT_UNROLL
    for (int k = 0; k < kInterleaved; ++k)
      draws[k] = stream.counter(order + (first_draw + k * Lanes));
    philox(draws, stream.key);
    // Short loops let the CPU overlap the draws' long chains of dependent steps.
    WideFloats radii[kInterleaved][2];
    TACIT_UNROLL
    for (int k = 0; k < kInterleaved; ++k) {
      radii[k][0] = normal_radius(draws[k].x);
      radii[k][1] = normal_radius(draws[k].z);
    }
    TACIT_UNROLL
    for (int k = 0; k < kInterleaved; ++k) {
      const auto low = at_random_angle(radii[k][0], draws[k].y);
      const auto high = at_random_angle(radii[k][1], draws[k].w);
      WideFloats normals[4] = {low.first, low.second, high.first, high.second};
      transpose_quads(normals);
      TACIT_UNROLL
      for (const WideFloats normal : normals) {
        store(values, load<WideFloats>(values) + deviation * normal);
        values += Lanes;
      }
    }
  }
};

using CpuTeam = SimdTeam<kWideLanes>;

}  // namespace tacit
