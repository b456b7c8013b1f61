// What the control and the offline study train: one of tacit's methods or a user's trainer, at one
// ε and one point of the grid. The runs of an arm differ by their seed alone.
#pragma once

#include "host/sweep/own_trainers.h"

namespace tacit {

struct MethodArm {
  const Method* method;  // Null for a trainer.
  const Trainer* trainer = nullptr;
  double epsilon = HUGE_VAL;
  std::size_t point = 0;

  std::string_view name() const { return method != nullptr ? method->name : trainer->name; }
  bool has_epsilon() const {
    return method != nullptr ? method->has_epsilon() : trainer->takes_epsilon;
  }
};

// The study's methods and then its trainers, each without ε or point. Throws InputError.
std::vector<MethodArm> contenders_of(const Study& study, const std::vector<Trainer>& trainers);

// One for each ε that it has, at each point that an axis of which `changes` holds tells apart.
std::vector<MethodArm> arms_of(MethodArm contender, const Study& study,
                               const Study::Changes& changes);

// Whether a key can change a trainer's run, in a world that has the key if it is a parameter.
bool changes_scored_trainer(const std::string& key, const Trainer& trainer, const Study& study);

}  // namespace tacit
