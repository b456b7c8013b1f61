#include "host/study/study.h"

#include "host/input/error.h"

namespace tacit {

std::size_t count_runs(const Study& study, std::initializer_list<std::size_t> counts) {
  constexpr std::size_t kMaxRuns = 10'000'000;
  std::size_t runs = 1;
  for (const std::size_t count : counts) {
    if (count > kMaxRuns / runs) {
      throw InputError(study.source, "a study has at most ten million runs; shorten its lists");
    }
    runs *= count;
  }
  return runs;
}

std::size_t Study::grid_points() const {
  std::size_t points = 1;
  for (const GridAxis& axis : grid) points = count_runs(*this, {points, axis.values.size()});
  return points;
}

Json Study::grid_values(std::size_t point) const {
  Json values = Json::object();
  std::size_t stride = grid_points();
  for (const GridAxis& axis : grid) {
    stride /= axis.values.size();
    values[axis.name] = axis.values[point / stride % axis.values.size()];
  }
  return values;
}

Settings Study::settings_at(std::size_t point) const {
  Settings chosen = settings.without_axes();
  const Json values = grid_values(point);
  for (const GridAxis& axis : grid) chosen.set(axis.name, values[axis.name], axis.place);
  return chosen;
}

}  // namespace tacit
