// Agent A as a user's recording of what the eavesdropper sees.
#pragma once

#include "host/studies/identity/view_episodes.h"

namespace tacit {

// With fewer, even an AUC of 1 has an interval that holds 0.5.
constexpr int kLeastJudgedBlocks = 6;

// The hiders learn from one half, and are judged against the other.
struct RecordedReference {
  ViewEpisodes training, held_out;
};

inline bool is_recorded(const Settings& settings) {
  return settings.kind() == StudyKind::kIdentityInEnv && !settings.is("reference", "trained");
}

// Also adds the file to those that the world's description records. Throws InputError.
RecordedReference read_reference(const Study& study, ControlWorld& world, const Context& context);

}  // namespace tacit
