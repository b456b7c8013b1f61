// The keys of a study that are arguments of a user's trainer. Both functions throw InputError.
#pragma once

#include "host/sweep/settings/study.h"
#include "tacit/trainer.h"

namespace tacit {

// The trainer that takes this key as NAME.KEYWORD. Null if the key is for a setting.
const Trainer* owner_of_key(const std::string& key, StudyKind kind,
                            std::span<const Trainer> trainers, const std::string& place);

// A value that a manifest and a cell of results.csv can hold.
Json checked_argument(const Assignment& given);

}  // namespace tacit
