// Exact solutions of the car on its grid.
#pragma once

#include "host/schedule/memo.h"
#include "host/study/settings.h"
#include "kernels/car_planner.h"
#include "kernels/launch/backend.h"

namespace tacit {

// The chances of each change of velocity. It also sets the sizes in `settings` that they decide.
CarPlanner::Noise velocity_noise(CarPlanner::Settings& settings);

// Undiscounted, and without its noise.
CarPlanner::Settings planning(const Settings& settings, const std::string& agent, double lambda);

// A's optimal policies. Each is solved once, on whichever thread asks.
class OptimalReferences {
 public:
  std::shared_ptr<const CarPlanner::Result> get(const Settings& settings, float discount,
                                                Backend& backend);

 private:
  Memo<std::vector<double>, CarPlanner::Result> solved_{64};
};

}  // namespace tacit
