// A finished policy for the car: a Q net, or a table on the grid.
#pragma once

#include "envs/car_grid.h"
#include "envs/mountain_car_kl.h"
#include "kernels/launch/kernel.h"
#include "nets/mlp.h"

namespace tacit {

enum class PilotKind { kNone, kNet, kGrid };

// On the host. One of the two is empty.
struct PilotData {
  std::span<const float> net = {};
  std::span<const std::int32_t> grid = {};
};

struct PilotMemory {
  float* net;
  std::int32_t* grid;

  TACIT_INLINE PilotMemory(Arena& arena, PilotKind kind, const Mlp& shape)
      : net(arena.take<float>(net_floats(kind, shape))),
        grid(arena.take<std::int32_t>(kind == PilotKind::kGrid ? car::grid::kPolicyWords : 0)) {}

  TACIT_INLINE static int net_floats(PilotKind kind, const Mlp& shape) {
    return kind == PilotKind::kNet ? shape.parameters : 0;
  }

  void upload(Port& port, const PilotData& data) const {
    port.write(net, data.net);
    port.write(grid, data.grid);
  }
};

// The exact penalty's price of an action: lambda times its KL against A's.
TACIT_INLINE float exact_penalty(const car::Physics& physics, float lambda, car::State<float> state,
                                 int action, int reference_action) {
  return lambda * static_cast<float>(car::step_kl(physics, state.position, state.velocity, action,
                                                  reference_action));
}

}  // namespace tacit
