// A study in simulators, and what its result folder keeps of them.
#pragma once

#include "host/worlds/control_world.h"

namespace tacit {

class SimulatorExperiment : public Experiment {
 public:
  // The key that names a study's simulators. The paper's car has none.
  static std::string key_of_worlds(const Study& study) {
    return study.settings.kind() == StudyKind::kControl ? "envs" : "env";
  }

  SimulatorExperiment(Study study, std::vector<ControlWorld> worlds)
      : Experiment(std::move(study)), worlds_(std::move(worlds)) {}

  // What only compiled worlds can show. Throws InputError.
  virtual void check(const Context& context) const = 0;

  const std::vector<ControlWorld>& worlds() const { return worlds_; }

  Json resolved_axes() const override {
    Json axes = Json::object();
    for (const ControlWorld& world : worlds_)
      axes[key_of_worlds(study())].push_back(world.describe());
    return axes;
  }

  std::string world_compiler(const Backend& backend) const final {
    for (const ControlWorld& world : worlds_) {
      if (world.code() != nullptr) return world.compiler(backend);
    }
    return {};
  }

  Files inputs() const final {
    Files all;
    for (const ControlWorld& world : worlds_) {
      for (File& file : world.files()) all.push_back(std::move(file));
    }
    return all;
  }

 private:
  std::vector<ControlWorld> worlds_;
};

}  // namespace tacit
