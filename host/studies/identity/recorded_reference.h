// Agent A as a user's recording of what the eavesdropper sees.
#pragma once

#include "host/studies/identity/view_episodes.h"

namespace tacit {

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
