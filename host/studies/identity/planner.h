// Exact solutions of the car on its grid.
#pragma once

#include "core/memo.h"
#include "host/sweep/settings/settings.h"
#include "kernels/launch/backend.h"
#include "kernels/tabular/car_planner.h"

namespace tacit {

// The chances of each change of velocity. It also sets the sizes in `settings` that they decide.
CarPlanner::Noise velocity_noise(CarPlanner::Settings& settings);

// Undiscounted, and without its noise.
CarPlanner::Settings planning(const Settings& settings, const std::string& agent, double lambda);

// A's optimal policies. Each is solved once, on whichever thread asks.
class OptimalReferences {
 public:
  std::shared_ptr<const CarPlanner::Result> get(const Settings& settings, float discount,
                                                Backend& backend, const OnProgress& on_progress);

 private:
  Memo<std::vector<double>, CarPlanner::Result> solved_{64};
};

}  // namespace tacit
