// On a CPU, kernels reach a net's passes through a table. The passes are then compiled once for all
// kernels and users' worlds, and a precision is only another table.
#pragma once

#include "core/cpu_team.h"
#include "nets/mlp.h"

namespace tacit {

// Each is as in nets/mlp.h.
struct CpuPasses {
  using StopCheck = void (*)();

  Matrix (*forward)(StopCheck, const Mlp&, const float* parameters, const Matrix& input,
                    const Matrix& activations);
  float* (*forward_one)(const Mlp&, const float* parameters, const float* input, float* buffer);
  void (*backward)(StopCheck, const Mlp&, const float* parameters, const Matrix& input,
                   const Matrix& activations, float* gradient, Write);
  void (*settle_weights)(const Mlp&, float* parameters);
};

// It needs the layer products of `Team`.
template <class Team>
constexpr CpuPasses passes_of() {
  return {[](CpuPasses::StopCheck stop_check, const Mlp& net, const float* parameters,
             const Matrix& input, const Matrix& activations) {
            Team team;
            team.stop_check = stop_check;
            return forward(team, net, parameters, input, activations);
          },
          [](const Mlp& net, const float* parameters, const float* input, float* buffer) {
            return forward_one(Team{}, net, parameters, input, buffer);
          },
          [](CpuPasses::StopCheck stop_check, const Mlp& net, const float* parameters,
             const Matrix& input, const Matrix& activations, float* gradient, Write write) {
            Team team;
            team.stop_check = stop_check;
            backward(team, net, parameters, input, activations, gradient, write);
          },
          [](const Mlp& net, float* parameters) { settle_weights(Team{}, net, parameters); }};
}

template <class Team>
struct Linked : Team {
  const CpuPasses* passes = nullptr;
};

template <class Team>
TACIT_INLINE Matrix forward(Linked<Team> team, const Mlp& net, const float* parameters,
                            const Matrix& input, const Matrix& activations) {
  return team.passes->forward(team.stop_check, net, parameters, input, activations);
}

template <class Team>
TACIT_INLINE float* forward_one(Linked<Team> team, const Mlp& net, const float* parameters,
                                const float* input, float* buffer) {
  return team.passes->forward_one(net, parameters, input, buffer);
}

template <class Team>
TACIT_INLINE void backward(Linked<Team> team, const Mlp& net, const float* parameters,
                           const Matrix& input, const Matrix& activations, float* gradient,
                           Write write = Write::kReplace) {
  team.passes->backward(team.stop_check, net, parameters, input, activations, gradient, write);
}

template <class Team>
TACIT_INLINE void settle_weights(Linked<Team> team, const Mlp& net, float* parameters) {
  team.passes->settle_weights(net, parameters);
}

}  // namespace tacit
