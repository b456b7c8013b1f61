// The learners of the reward study. Each is a row of the table in methods.cpp.
#pragma once

#include <memory>
#include <span>

#include "core/random.h"
#include "envs/mdp.h"
#include "host/study/settings.h"
#include "kernels/launch/backend.h"
#include "nets/optimizer.h"
#include "nets/shape.h"

namespace tacit {

struct World;
struct Method;

// One run, ready to train.
struct Training {
  std::shared_ptr<const World> world;
  const Method* method;
  Settings settings;
  double epsilon;
  double sigma;
  Key key;
};

struct Trained {
  Policy policy;
  bool diverged = false;
};

// What methods that share a kernel have in common. Their runs share launches.
struct Family {
  std::vector<Trained> (*train)(Backend&, std::span<const Training* const>, const OnProgress&);
  // Throws InputError for settings that do not fit together.
  void (*check)(const Settings&);
  // The noise that spends `epsilon`, from the settings in use. Throws std::domain_error.
  double (*calibrate)(const Settings&, double epsilon);
  // Floating-point operations in one run.
  double (*flops)(const Method&, const Settings&, int states);
};

struct Method {
  std::string_view name;
  std::string_view description;
  std::string_view privacy_unit;  // What its epsilon protects.
  const Family* family;
  Optimizer::Rule rule = Optimizer::Rule::kAdam;
  Activation activation = Activation::kRelu;
  double rate = 0;

  bool is_private() const { return privacy_unit != "none"; }
};

std::span<const Method> methods();

// What a privacy unit protects, in a sentence.
std::string explain_unit(std::string_view unit);

}  // namespace tacit
