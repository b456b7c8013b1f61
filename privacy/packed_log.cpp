#include "privacy/packed_log.h"

#include <algorithm>
#include <cmath>

#include "core/stop_scope.h"

namespace tacit {
namespace {

float name_as_float(std::uint32_t id) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(kFirstName) + id);
}

// Two of these can be multiplied, so no input is NaN.
float moderate_float(double number) { return static_cast<float>(std::clamp(number, -1e18, 1e18)); }

}  // namespace

PackedLog::PackedLog(const FeatureLog& log, const LogScales& reference)
    : PackedLog(log.layout, pack(log, reference)) {}

PackedLog::Packing PackedLog::pack(const FeatureLog& log, const LogScales& reference) {
  constexpr double kRareScales = 3;
  const LogLayout& layout = log.layout;
  Packing packing{std::vector<Unit>(layout.width()), {}, {}};
  std::vector<Unit>& units = packing.units;
  for (const auto& inputs : {reference.features, reference.actions, {reference.reward}}) {
    for (const ScaledInput& input : inputs) {
      if (!input.name) units[input.column] = {input.centre, input.scale};
    }
  }
  if (layout.is_sequential) std::copy_n(units.begin(), layout.features, &units[layout.next()]);

  packing.cells.reserve(log.rows() * layout.width());
  std::int32_t packed = 0;
  for (User user = 0; user < log.users.size(); ++user) {
    stop_if_requested();
    for (const bool takes_rare : {true, false}) {
      packing.bounds.push_back(std::bit_cast<float>(packed));
      for (const std::uint32_t number : log.rows_of(user)) {
        const double* row = log.row(number);
        const bool is_rare = (layout.is_sequential && row[layout.mark()] != 0) ||
                             std::abs(row[layout.reward()] - reference.reward.centre) >
                                 kRareScales * reference.reward.scale;
        if (is_rare != takes_rare) continue;
        ++packed;
        for (int i = 0; i < layout.width(); ++i) {
          packing.cells.push_back(is_number_cell(row[i])
                                      ? moderate_float((row[i] - units[i].centre) / units[i].scale)
                                      : name_as_float(name_id(row[i])));
        }
      }
    }
  }
  packing.bounds.push_back(std::bit_cast<float>(packed));
  return packing;
}

LogShape PackedLog::shape_for(const LogScales& scales) const {
  return {static_cast<int>(scales.features.size()), static_cast<int>(scales.actions.size()),
          layout_.is_continuous, layout_.is_sequential};
}

std::vector<BatchInput> PackedLog::inputs_for(const LogScales& scales) const {
  std::vector<BatchInput> inputs;
  const auto add = [&](const ScaledInput& input, double limit, int first_column = 0) {
    const Unit& unit = units_[input.column];
    inputs.push_back({first_column + input.column, input.name ? name_as_float(*input.name) : 0,
                      moderate_float((input.centre - unit.centre) / unit.scale),
                      moderate_float(unit.scale / input.scale), moderate_float(limit),
                      moderate_float(input.change)});
  };
  for (const ScaledInput& feature : scales.features) add(feature, feature_limit(layout_));
  // A continuous action may lie a little outside the policy's range.
  for (const ScaledInput& action : scales.actions) add(action, 2);
  add(scales.reward, scales.reward_reach / scales.reward.scale);
  add({layout_.mark()}, layout_.is_sequential ? 1 : 0);
  add({layout_.mark()}, 1);
  if (!layout_.is_sequential) return inputs;
  for (const ScaledInput& feature : scales.features)
    add(feature, feature_limit(layout_), layout_.next());
  return inputs;
}

}  // namespace tacit
