// A dense layer's gradient on a CPU. Sums across the lanes would cost nearly as much as the dot
// products. So a block of 64 outputs by 128 examples of the deltas is transposed, which makes
// dW(i, o) = sum over e of input(i, e) block(e, o) an ordinary product with the lanes along o.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/cpu_team.h"
#include "nets/live_rows.h"
#include "nets/product_cpu.h"

namespace tacit::simd {

struct TransposedDeltas {
  static constexpr int kExamples = 128;
  static constexpr int kOutputs = 64;

  alignas(Arena::kAlignment) float data[kExamples * kOutputs];
  float totals[kOutputs];  // Over the examples, which is the gradient of the biases.
  int stride;              // No wider than it must be, so that all of the cache's sets are used.

  // Outputs past the last of `rows` are zero, and so fill the padding of the gradient's rows.
  template <class List>
  TACIT_INLINE void fill(const Matrix& deltas, List rows) {
    static constexpr float kZeros[kExamples] = {};
    stride = round_up(static_cast<int>(rows.count), kWideLanes);
    const std::ptrdiff_t step = stride;
    for (int first = 0; first < rows.count; first += kWideLanes) {
      const float* from[kWideLanes];
      TACIT_UNROLL
      for (int r = 0; r < kWideLanes; ++r)
        from[r] = first + r < rows.count ? deltas.at(rows[first + r]) : kZeros;
      WideFloats total{};
      for (std::ptrdiff_t at = 0; at < deltas.columns; at += 4) {
        WideFloats quads[4];
        TACIT_UNROLL
        for (int r = 0; r < 4; ++r) quads[r] = load_quads(from + r, at);
        transpose_quads(quads);
        TACIT_UNROLL
        for (int e = 0; e < 4; ++e) store(&data[(at + e) * step + first], quads[e]);
        total += (quads[0] + quads[1]) + (quads[2] + quads[3]);
      }
      store(totals + first, total);
    }
  }
};

// Returns how many outputs it has done, which leaves fewer than a vector.
// multiply(inputs, transposed deltas, result, write) is the product, over the inputs' columns.
template <int Lanes, class Multiply>
int transposed_gradient(SimdTeam<Lanes> /*team*/, const Layer& layer, const Matrix& input,
                        const Matrix& delta, float* gradient, Write write,
                        const Multiply& multiply) {
  using Block = TransposedDeltas;
  Block block;
  int done = 0;
  while (layer.stride - done >= Lanes) {
    // Only AVX-512's panels may end within a vector.
    const int left = Lanes > kLanes ? layer.stride - done : (layer.stride - done) / Lanes * Lanes;
    const int outputs = minimum(Block::kOutputs, left);
    const Matrix result{gradient + layer.weights + done, outputs, layer.stride};
    for (int first = 0; first < delta.columns; first += Block::kExamples) {
      const int examples = minimum(Block::kExamples, delta.columns - first);
      block.fill({delta.at(done, first), examples, delta.stride},
                 AllRows{minimum(outputs, layer.outputs - done)});
      const Write own = first > 0 ? Write::kAdd : write;
      for (int to = 0; to < outputs; to += 4) {
        write_quad(gradient + layer.biases + done + to, load<FloatQuad>(block.totals + to), own);
      }
      multiply(Matrix{input.data + first, examples, delta.stride},
               Matrix{block.data, outputs, block.stride}, result, own);
    }
    done += outputs;
  }
  return done;
}

#ifdef TACIT_AVX512
// The sums of a block's listed outputs lie side by side. This adds sum k to row[listed[k]].
// `Team` is in the type so that each instruction set gets symbols of its own.
template <class Team>
class SpreadSums {
 public:
  // The block is `width` outputs from `first` on, and `listed` are those of them that have sums.
  TACIT_INLINE SpreadSums(SomeRows listed, int first, int width, float* weights, int stride)
      : weights_(weights + first), stride_(stride) {
    std::uint64_t is_listed = 0;
    for (int i = 0; i < listed.count; ++i) is_listed |= std::uint64_t{1} << (listed[i] - first);
    int place = 0;
    for (; parts_ * kWideLanes < width; ++parts_, is_listed >>= kWideLanes) {
      masks_[parts_] = static_cast<__mmask16>(is_listed);
      places_[parts_] = _mm512_maskz_expand_epi32(
          masks_[parts_], __builtin_bit_cast(__m512i, count_from<WideInts>(place)));
      place += __builtin_popcount(masks_[parts_]);
    }
  }

  template <int Vectors>
  TACIT_INLINE void add_to(float* row, const WideFloats (&sums)[Vectors]) const {
    constexpr int kLast = Vectors - 1;
    for (int part = 0; part < parts_; ++part, row += kWideLanes) {
      const __m512i places = places_[part];
      __m512 spread = _mm512_permutex2var_ps(sums[0], places, sums[minimum(1, kLast)]);
      if constexpr (Vectors > 2) {
        spread = _mm512_mask_blend_ps(_mm512_test_epi32_mask(places, _mm512_set1_epi32(32)), spread,
                                      _mm512_permutex2var_ps(sums[2], places, sums[kLast]));
      }
      _mm512_mask_storeu_ps(row, masks_[part], _mm512_maskz_loadu_ps(masks_[part], row) + spread);
    }
  }

  template <int Vectors>
  TACIT_INLINE void take_row(std::ptrdiff_t row, const WideFloats (&sums)[Vectors]) const {
    add_to(weights_ + row * stride_, sums);
  }

 private:
  static constexpr int kParts = TransposedDeltas::kOutputs / kWideLanes;

  __m512i places_[kParts]{};
  __mmask16 masks_[kParts]{};
  int parts_ = 0;
  float* weights_;
  std::ptrdiff_t stride_;
};

// Adds the gradient between the listed inputs and outputs, and that of those outputs' biases.
template <int Lanes>
void add_listed_gradient(SimdTeam<Lanes> /*team*/, const Layer& layer, const Matrix& input,
                         const Matrix& delta, SomeRows from, SomeRows to, float* gradient) {
  using Block = TransposedDeltas;
  Block block;
  SomeRows listed{to.rows, 0};
  for (int done = 0; done < layer.outputs; done += Block::kOutputs) {
    listed = {listed.rows + listed.count, 0};
    while (listed.rows + listed.count < to.rows + to.count &&
           listed[listed.count] < done + Block::kOutputs)
      ++listed.count;
    const int width = minimum(Block::kOutputs, layer.outputs - done);
    const SpreadSums<SimdTeam<Lanes>> spread(listed, done, width, gradient + layer.weights,
                                             layer.stride);
    for (int first = 0; first < delta.columns; first += Block::kExamples) {
      const int examples = minimum(Block::kExamples, delta.columns - first);
      block.fill({delta.at(0, first), examples, delta.stride}, listed);
      const Left<SomeRows, AllRows> left{input.data + first, from, {examples}, delta.stride, 1};
      in_groups<4>(divide_up(static_cast<int>(listed.count), Lanes),
                   [&](auto vectors, std::ptrdiff_t /*first*/) TACIT_INLINE_LAMBDA {
                     WideFloats totals[vectors];
                     std::memcpy(totals, block.totals, sizeof(totals));
                     spread.add_to(gradient + layer.biases + done, totals);
                     product_panel<WideFloats, vectors <= 2 ? 8 : 6, vectors>(
                         left, {block.data, vectors * Lanes, block.stride}, {},
                         {0, (vectors - 1) * Lanes}, spread);
                   });
    }
  }
}
#endif

}  // namespace tacit::simd
