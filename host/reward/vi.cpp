#include "host/reward/vi.h"

#include "host/reward/world.h"

namespace tacit {
namespace {

std::vector<Trained> take_optimum(Backend& /*backend*/, std::span<const Training* const> runs,
                                  const OnProgress& on_progress) {
  std::vector<Trained> trained;
  trained.reserve(runs.size());
  for (const Training* run : runs) trained.push_back({run->world->optimum.policy});
  on_progress(static_cast<double>(runs.size()));
  return trained;
}

}  // namespace

// Every world is solved already, so there is nothing to check, calibrate or count.
const Family kViFamily = {take_optimum, [](const Settings&) {}, nullptr,
                          [](const Method&, const Settings&, int) { return 0.0; }};

}  // namespace tacit
