#include "verbs/shadow_trainer.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "verbs/backend.h"
#include "verbs/weights_file.h"
#include "verbs/world.h"

namespace tacit {
namespace {

// What tacit's weights say of their training. Those of earlier releases have no settings.
struct TrainerRecord {             // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::string name;                // Of the method.
  const Method* method = nullptr;  // Only if it can be run again, with its settings.
  Json settings = Json::object();
  std::optional<double> epsilon;
  ParameterValues noise;
  ParameterBounds bounds;
  std::vector<int> hidden;  // As the net itself shows them.

  explicit TrainerRecord(const CheckedPolicy& policy) {
    Json said = policy.certificate();
    said.update(policy.about);
    noise = said.value("noise", ParameterValues());
    bounds = said.value("ranges", ParameterBounds());
    for (const auto& [parameter, ends] : bounds) {
      if (ends.first > ends.second)
        throw InputError(policy.place, "its certificate is damaged in ranges");
    }
    for (int layer = 1; policy.net && layer < policy.net->net.depth; ++layer)
      hidden.push_back(policy.net->net.layers[layer].inputs);
    name = said.value("method", "");
    for (const Method& known : control_methods()) {
      if (said.contains("settings") && name == known.name) method = &known;
    }
    if (method == nullptr) return;
    settings = said["settings"];
    if (method->has_epsilon()) epsilon = to_double(said.value("epsilon", Json("inf")));
  }
};

// Each function notes the first thing in which the request differs from the record.
class TrainerChoice {
 public:
  TrainerChoice(const EnvCheckRequest& request, const CheckedPolicy& policy)
      : request_(request), place_(policy.place), record_(policy) {}

  ParameterValues noise() {
    ParameterValues all = record_.noise;
    for (const auto& [name, deviation] : request_.noise) {
      if (all.contains(name)) compare("the noise on " + name, all[name], deviation);
      all[name] = deviation;
    }
    return all;
  }

  // Nothing if neither names a method.
  std::optional<ShadowLearner> learner(const ControlWorld& world, const Settings& given) {
    const Method* method =
        request_.method ? &find_named(control_methods(), *request_.method, "method", "--method")
                        : record_.method;
    if (method == nullptr) return std::nullopt;
    if (!record_.name.empty()) compare("the method", record_.name, method->name);
    ShadowLearner own{method, given};
    std::optional<double> epsilon = request_.epsilon;
    if (method == record_.method) {
      for (const auto& [key, value] : record_.settings.items()) {
        if (!is_setting_of(*method, key)) continue;
        if (given.was_set(key) && !given.is(key, "auto")) {
          compare(key, value, given.at(key));
        } else {
          own.settings.set(key, value, place_);
        }
      }
      if (epsilon && record_.epsilon)
        compare("ε", json_number(*record_.epsilon), json_number(*epsilon));
      if (!epsilon) epsilon = record_.epsilon;
    }
    if (const std::string key = std::string(learner_of(*method).settings) + "hidden";
        !record_.hidden.empty())
      compare(key, record_.hidden, own.settings.widths(key));
    own.epsilon = epsilon_of(epsilon, *method);
    if (std::isfinite(own.epsilon) && !method->has_epsilon())
      throw InputError("--epsilon",
                       fmt::format("{} adds no noise, so it has no ε but inf", method->name));
    settle_discount(own.settings, method->learner, world.sizes().is_continuous);
    return own;
  }

  const ParameterBounds& bounds() const { return record_.bounds; }
  const std::string& difference() const { return difference_; }

 private:
  void compare(const std::string& what, const Json& recorded, const Json& given) {
    if (recorded == given || !difference_.empty()) return;
    difference_ = fmt::format("{} records {} as {}, and the shadows have {}", place_, what,
                              to_text(recorded), to_text(given));
  }

  const EnvCheckRequest& request_;
  std::string place_;
  TrainerRecord record_;
  std::string difference_;
};

}  // namespace

ShadowTrainer choose_trainer(const EnvCheckRequest& request, const CheckedPolicy& policy,
                             const ControlWorld& world, const Settings& given,
                             const Context& context) try {
  TrainerChoice choice(request, policy);
  ParameterValues noise = choice.noise();
  if (const std::optional<ShadowLearner> own = choice.learner(world, given)) {
    check_precision(context, *own->method);
    const bool is_own = choice.difference().empty();
    if (!is_own) {
      notify(context, fmt::format("Warning: {}. They are then not of its own trainer, so "
                                  "there is no interval, and the test is weak.",
                                  choice.difference()));
    }
    return {std::string(own->method->name), is_own, {*own}, std::move(noise), choice.bounds()};
  }
  if (request.epsilon) throw InputError("--epsilon", "it is for a method; give --method too");
  const bool is_own = policy.function.ask_shadow != nullptr;
  return {is_own ? "function" : "mix", is_own, mix_of_learners(world, given), std::move(noise),
          choice.bounds()};
} catch (const Json::exception& error) {
  throw InputError(policy.place,
                   std::string("its record of its trainer is damaged: ") + error.what());
}

}  // namespace tacit
