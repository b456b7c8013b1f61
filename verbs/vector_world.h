// Instances of a simulator that their caller steps, which is what Python's make_vec wraps.
#pragma once

#include <memory>

#include "host/base/json.h"
#include "kernels/dense/vector_step.h"
#include "tacit/context.h"
#include "tacit/value.h"

namespace tacit {

class ControlWorld;
class Settings;

// A compiled world, with its parameters and its tables. All here throws InputError.
class VectorWorld {
 public:
  // `env` is a built-in world or a file. The settings are env.NAME and hold_out.NAME.
  VectorWorld(const std::string& env, const Overrides& settings, const Context& context);

  // As a manifest does, and also its sizes, its actions' bounds and whether it holds rows out.
  Json describe() const;

 private:
  friend class WorldInstances;

  std::shared_ptr<const ControlWorld> world_;
  std::shared_ptr<const Settings> settings_;
};

class WorldInstances {
 public:
  // Every episode counts as ended. With `held_out`, tables have only their held-out rows.
  WorldInstances(const VectorWorld& world, int count, bool held_out);

  // Ends every episode, and takes all later draws from this key.
  void seed(std::uint64_t key);
  // Ends the episode of each instance whose flag is set.
  void end(const bool* flags);
  // See VectorArrays.
  VectorTotals advance(const VectorArrays& arrays);

  // A fault as a row's status, and in a sentence.
  std::pair<std::string, std::string> explain(const WorldFault& fault) const;

 private:
  std::shared_ptr<const ControlWorld> world_;
  VectorStep call_;
  std::vector<float> states_;
  std::vector<int> lengths_;
  std::vector<double> returns_;
};

}  // namespace tacit
