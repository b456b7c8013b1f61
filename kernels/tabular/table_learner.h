// What the learners on one-hot inputs share.
//
// A batch has at most one distinct row per state. The net therefore runs on the table of all
// states, and a batch only weighs the table's cells. Gradient norms are found once per cell, so the
// cost of an update hardly depends on the batch size.
#pragma once

#include "nets/clipping.h"
#include "nets/poisson.h"
#include "nets/table_norms.h"
#include "nets/trainable.h"

namespace tacit {

// The gradient is written only at the end of an update, so it overlays the tables that follow it.
// A 10 x 10 map then fits the shared memory of a GeForce card.
struct TableScratch {
  struct Sizes {
    int directions, norms, sums;
    int work_columns;  // How many gradients are measured side by side.
  };

  float* parameters;
  Matrix activations;
  float* gradient;
  Matrix work;  // For the norms.
  Matrix norms;
  std::int64_t* sums;  // [row][state], in fixed point.
  std::int32_t* positions;

  TACIT_INLINE TableScratch(Arena& arena, const Mlp& net, Sizes sizes)
      : parameters(arena.take<float>(net.parameters)),
        activations(arena.matrix(net.rows, net.layers[0].stride)),
        gradient(arena.overlay<float>(net.parameters)),
        work{arena.take<float>(std::size_t{1} * table_norm_rows(net, sizes.directions) *
                               sizes.work_columns),
             sizes.work_columns, sizes.work_columns},
        norms(arena.matrix(sizes.norms, activations.columns)),
        sums(arena.take<std::int64_t>(std::size_t{1} * sizes.sums * activations.columns)),
        positions(arena.take<std::int32_t>(kPoissonPositions)) {}

  template <class Real, int Directions, int Crossed = 0, class Direction>
  TACIT_INLINE auto products(const Mlp& net, int state, Direction direction) const {
    const auto unit = [&](int row) { return load<Real>(activations.at(row, state)); };
    return gradient_products<Real, Directions, Crossed>(net, parameters, unit, work, state,
                                                        direction);
  }

  // The net never reads its input. A null one would hide the scratch's memory space from nvcc.
  TACIT_INLINE const Matrix& no_input() const { return activations; }
};

// Sums a batch's terms per cell in fixed point, so that the order of threads cannot change a bit.
// 24 bits lie below the scale and 18 above it, which leaves 21 for the size of the batch.
template <class Team>
class BatchSums {
 public:
  // `scale` is the size of an ordinary term. A term that does not fit is counted in `overflows`.
  TACIT_TEAM BatchSums(Team team, const TableScratch& scratch, int rows, float scale,
                       int expected_batch, std::int64_t* overflows)
      : team_(team),
        sums_(scratch.sums),
        overflows_(overflows),
        columns_(scratch.activations.columns),
        per_unit_(0x1p24F / scale),
        weight_(0x1p-24F * scale / to_real(expected_batch)) {
    team.each(rows * columns_, [&](int cell) { sums_[cell] = 0; });
  }

  TACIT_TEAM void add(int row, int state, float term) const {
    const float units = term * per_unit_;
    if (magnitude(units) < 0x1p42F) {
      // The cast rounds towards zero, so it cannot pass the clip.
      team_.add(sums_[row * columns_ + state], static_cast<std::int64_t>(units));
    } else {
      team_.add(*overflows_, 1);
    }
  }

  // Over the expected batch size. Dividing by the actual size would leak it.
  TACIT_TEAM typename Team::Real mean(int row, int state) const {
    return load_as_real<typename Team::Real>(&sums_[row * columns_ + state]) * weight_;
  }

 private:
  Team team_;
  std::int64_t* sums_;
  std::int64_t* overflows_;
  int columns_;
  float per_unit_;
  float weight_;
};

// With the outputs replaced by their deltas: the backward pass, the noise and the optimiser's step.
template <class Team>
TACIT_TEAM void descend_privately(Team team, const Mlp& net, const Optimizer& optimizer,
                                  const Privacy& privacy, int expected_batch, const Stream& noise,
                                  const TableScratch& scratch, const Moments& moments) {
  backward(team, net, scratch.parameters, scratch.no_input(), scratch.activations,
           scratch.gradient);
  add_gradient_noise(team, privacy, expected_batch, noise, scratch.gradient, net.parameters);
  descend(team, optimizer, noise.step, scratch.parameters, scratch.gradient, moments,
          net.parameters);
}

}  // namespace tacit
