// A log in the form that kernels read, which any number of runs may share.
#pragma once

#include "kernels/dense/log_batch.h"
#include "kernels/launch/backend.h"
#include "privacy/log_scales.h"

namespace tacit {

class PackedLog {
 public:
  // Numbers are kept in the units of `reference`, so that a float holds those of any size. A user's
  // cells depend on that user's rows and on the reference alone, except for the codes of names.
  PackedLog(const FeatureLog& log, const LogScales& reference);

  LogRows on(Backend& backend) const {
    return {backend.address_of(cells_), backend.address_of(bounds_), layout_.width()};
  }
  LogRows on_host() const {
    return {cells_.values().data(), bounds_.values().data(), layout_.width()};
  }

  LogShape shape_for(const LogScales& scales) const;
  // What a run with these scales makes of the cells.
  std::vector<BatchInput> inputs_for(const LogScales& scales) const;

  // How many scales from its centre a feature counts as lying, at most.
  static double feature_limit(const LogLayout& layout) { return layout.is_sequential ? 6 : 3; }

 private:
  struct Unit {
    double centre = 0, scale = 1;
  };
  struct Packing {
    std::vector<Unit> units;
    std::vector<float> cells, bounds;
  };

  static Packing pack(const FeatureLog& log, const LogScales& reference);
  PackedLog(const LogLayout& layout, Packing packing)
      : layout_(layout),
        units_(std::move(packing.units)),
        cells_(std::move(packing.cells)),
        bounds_(std::move(packing.bounds)) {}

  LogLayout layout_;
  std::vector<Unit> units_;  // By column.
  SharedFloats cells_, bounds_;
};

}  // namespace tacit
