// An actor, which chooses actions, and a critic, which predicts returns. Their parameters lie in
// one array: the actor's, the critic's, and then the logarithms of any deviations.
#pragma once

#include "nets/initialize.h"
#include "nets/packed_layout.h"
#include "nets/policy_head.h"
#include "nets/sums.h"

namespace tacit {

enum Role { kActor, kCritic, kRoles };

struct NetPair {
  Mlp nets[kRoles];
  NormalWeights weights[kRoles];
  HeadKind head = HeadKind::kCategorical;

  TACIT_INLINE int offset(int role) const { return role == kActor ? 0 : nets[kActor].parameters; }
  TACIT_INLINE int deviations_offset() const { return offset(kCritic) + nets[kCritic].parameters; }
  TACIT_INLINE int deviation_floats() const {
    return head == HeadKind::kCategorical ? 0 : round_up(actions(), 4);
  }
  TACIT_INLINE int parameters() const { return deviations_offset() + deviation_floats(); }
  TACIT_INLINE int observations() const { return nets[kActor].layers[0].inputs; }
  TACIT_INLINE int actions() const { return nets[kActor].last().outputs; }
  // Of one stored action.
  TACIT_INLINE int action_rows() const { return head == HeadKind::kCategorical ? 1 : actions(); }

  template <class Team>
  TACIT_TEAM void initialize(Team team, Key key, float* values) const {
    TACIT_UNROLL_NEVER
    for (int role = 0; role < kRoles; ++role) {
      initialize_normal(team, nets[role], weights[role], key,
                        role == kActor ? Purpose::kWeights : Purpose::kCriticWeights,
                        values + offset(role));
    }
    team.each(deviation_floats(), [&](int i) { values[deviations_offset() + i] = 0.0F; });
  }
};

// The room for a net that takes turns with the pair, such as a discriminator.
struct ThirdNet {
  int parameters = 0;
  int rows = 0;
  int packed_rows = 0;
};

// The two nets take turns in this scratch, since both gradients would not fit beside the
// activations in the shared memory of a GeForce card.
struct PairScratch {
  float* parameters;
  Matrix batch;  // [row][example]: the observation, and then the rows that a learner adds.
  Summer summer;
  float* both_gradients;  // Overlays the next two arrays, once the passes are done.
  float* gradient;        // Of one net.
  Matrix activations;

  TACIT_INLINE PairScratch(Arena& arena, const NetPair& pair, int added_rows, int columns,
                           ThirdNet third = {})
      : parameters(arena.take<float>(pair.parameters())),
        batch(arena.matrix(pair.observations() + added_rows, columns)),
        summer(arena),
        both_gradients(arena.overlay<float>(pair.parameters())),
        gradient(arena.take<float>(largest_of(pair.nets[kActor].parameters,
                                              pair.nets[kCritic].parameters, third.parameters))),
        activations(activation_matrix(
            arena,
            largest_of(packed_rows(arena, pair.nets[kActor], columns),
                       packed_rows(arena, pair.nets[kCritic], columns), third.packed_rows),
            largest_of(pair.nets[kActor].rows, pair.nets[kCritic].rows, third.rows), columns)) {}

  // Begins a slice. The nets also run on the columns that pad a group of players.
  template <class Team>
  TACIT_TEAM void resume(Team team, const NetPair& pair, const float* stored) const {
    team.copy(parameters, stored, pair.parameters());
    zero_rows(team, batch, 0, pair.observations());
  }

  // A forward pass over the first `count` columns of the batch, and the columns that pad them.
  template <class Team>
  TACIT_TEAM Matrix run(Team team, const NetPair& pair, int role, int count) const {
    return forward(team, pair.nets[role], parameters + pair.offset(role), narrowed(batch, count),
                   narrowed(activations, count));
  }

  TACIT_INLINE PolicyOutputs policy(const NetPair& pair, const Matrix& outputs) const {
    return {outputs, pair.actions(), pair.head, parameters + pair.deviations_offset()};
  }

  // Call it after run, with the outputs replaced by their deltas.
  template <class Team>
  TACIT_TEAM void find_gradient(Team team, const NetPair& pair, int role, int count,
                                Write write) const {
    backward(team, pair.nets[role], parameters + pair.offset(role), narrowed(batch, count),
             narrowed(activations, count), gradient, write);
  }

 private:
  TACIT_INLINE static Matrix narrowed(const Matrix& matrix, int count) {
    return {matrix.data, round_up(count, kLaneMultiple), matrix.stride};
  }
};

}  // namespace tacit
