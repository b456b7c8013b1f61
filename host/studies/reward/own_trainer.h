// Calls a user's trainer, and checks what it gives back.
#pragma once

#include "host/sweep/own_trainers.h"
#include "host/worlds/world_contents.h"

namespace tacit {

// With the delta and the sensitivity of the world's settings.
TrainerJob job_in(const World& world, std::int64_t seed, double epsilon);

// Calls `take` for each job in order. The policy of a training that diverged is empty.
void run_trainer(const Trainer& trainer, const std::vector<TrainerJob>& jobs,
                 const std::function<void(std::size_t job, SeenPolicy)>& take);

}  // namespace tacit
