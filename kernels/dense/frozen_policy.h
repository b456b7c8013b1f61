// A policy that learns no more: a Q net, or a table in a world that has those.
#pragma once

#include "kernels/dense/instances.h"
#include "nets/mlp.h"

namespace tacit {

enum class PolicyKind { kNone, kNet, kTable };

// On the host. One of the two is empty.
struct FrozenPolicy {
  std::span<const float> net = {};
  std::span<const std::int32_t> table = {};
};

TACIT_INLINE int net_floats(PolicyKind kind, const Mlp& shape) {
  return kind == PolicyKind::kNet ? shape.parameters : 0;
}

template <class Env>
struct FrozenPolicyMemory {
  float* net;
  std::int32_t* table = nullptr;

  TACIT_INLINE FrozenPolicyMemory(Arena& arena, PolicyKind kind, const Mlp& shape)
      : net(arena.take<float>(net_floats(kind, shape))) {
    if constexpr (HasPolicyTable<Env>) {
      table = arena.take<std::int32_t>(kind == PolicyKind::kTable ? Env::kTableWords : 0);
    }
  }

  void upload(Port& port, const FrozenPolicy& policy) const {
    port.write(net, policy.net);
    if (!policy.table.empty()) port.write(table, policy.table);
  }
};

}  // namespace tacit
