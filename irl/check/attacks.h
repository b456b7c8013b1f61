// The attacks of tacit check. They show what leaks; the decoy test says whether anything does.
#pragma once

#include "irl/decoys.h"
#include "tacit/check.h"

namespace tacit {

struct PlannedAttack {
  const Attack* attack;
  bool is_left_out;  // As too slow in this world.
};

// Throws InputError if this attack needs more than was given.
void require_applies(const Attack& attack, const SeenPolicy& seen, const std::string& place);

// Those that are named, or else each that applies. Throws InputError.
std::vector<PlannedAttack> plan_attacks(const Mdp& mdp, const SeenPolicy& seen,
                                        const std::vector<std::string>& names);

struct AttackOutcome {
  CheckedAttack scores;
  std::vector<double> reward = {};  // In the decoys' form. Empty unless the status is ok.
  FittedWeights weights = {};
};

std::vector<AttackOutcome> run_attacks(const std::vector<PlannedAttack>& planned, const Mdp& mdp,
                                       const Decoys& decoys, const SeenPolicy& seen,
                                       const AttackOptions& options, const Context& context);

// The one with the highest correlation, if any has one.
const AttackOutcome* closest_attack(const std::vector<AttackOutcome>& outcomes);

}  // namespace tacit
