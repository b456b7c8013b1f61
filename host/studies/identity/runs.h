// Trains and measures runs in the paper's car: agent A, and those who hide behind it.
#pragma once

#include "host/studies/identity/schedule.h"

namespace tacit {

// In the progress bar's units.
double run_work(const IdentityRun& run);
Footprint run_footprint(const IdentityRun& run);

// Each calls on_progress with shares of its runs, and gives a record per run.
std::vector<FinishedRun> run_references(std::span<const IdentityRun> runs,
                                        std::span<Reference> references, OptimalReferences& optima,
                                        Backend& backend, const OnProgress& on_progress);
std::vector<FinishedRun> run_hiders(std::span<const IdentityRun> runs,
                                    std::span<const Reference* const> references, Backend& backend,
                                    const OnProgress& on_progress);

}  // namespace tacit
