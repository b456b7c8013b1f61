#include "host/report/measure_ranges.h"

#include <algorithm>

#include "envs/acrobot.h"
#include "envs/cartpole.h"
#include "envs/mountain_car.h"
#include "envs/paper_car_physics.h"

namespace tacit {

MeasureRange range_of_column(std::string_view column) {
  if (column.starts_with("chance_")) column.remove_prefix(column.find('_') + 1);
  if (column.starts_with("stretch_")) column.remove_prefix(column.find('_') + 1);
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, column) > 0;
  };
  if (column == "correlation") return {-1, 1};
  if (column == "normalized_return") return {-HUGE_VAL, 1};
  if (column == "speed") return {0, car::kSpeedLimit};
  if (column == "detection_steps") return {1, HUGE_VAL, true};
  if (is_among({"auc", "auc_low", "auc_high", "miss_rate", "detected_share", "false_alarms",
                "optimal_actions"}))
    return {0, 1};
  if (is_among({"kl_exact", "kl_histogram", "crashes", "q_loss"})) return {0, HUGE_VAL, true};
  if (is_among({"l1", "l2", "linf", "sign_changes", "starc", "steps"})) return {0};
  return {};
}

MeasureRange range_of_return(std::string_view world) {
  if (world == "cartpole") return {1, CartPole::kMaxSteps};
  if (world == "acrobot") return {-Acrobot::kMaxSteps, 0};
  if (world == "mountain-car") return {-MountainCar::kMaxSteps, 0};
  if (world == "mountain-car-continuous") return {-0.1 * ContinuousCar::kMaxSteps, 100};
  if (world == "pendulum") return {.most = 0};
  return {};
}

}  // namespace tacit
