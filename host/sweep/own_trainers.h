// What every study does with a user's trainers.
#pragma once

#include "host/sweep/settings/methods.h"
#include "host/sweep/settings/study.h"
#include "tacit/trainer.h"

namespace tacit {

// For a message.
std::string place_of(const Trainer& trainer);

// Both throw InputError. The second gives a trainer without a unit that of the study.
void check_trainer(const Trainer& trainer, StudyKind kind = StudyKind::kReward);
void admit_trainers(std::vector<Trainer>& trainers, StudyKind kind);

// Those of tacit's own methods that a study of this kind knows.
std::span<const Method> methods_of(StudyKind kind);

// A line of a legend for each trainer that has an ε.
std::string claims_in_words(const std::vector<Trainer>& trainers);

// Adds them to a manifest's axes, and reads them back. What is restored cannot train.
Json with_trainers(Json axes, const std::vector<Trainer>& trainers);
std::vector<Trainer> restore_trainers(const Json& axes);

}  // namespace tacit
