#include <nanobind/stl/unique_ptr.h>

#include "python/bindings/bindings.h"

namespace tacit::python {
namespace {

std::unique_ptr<PrivateLearner> make_learner(const Keywords& given, Call& call) {
  const auto count = [&](const char* name) { return typed<int>(given.json(name), name); };
  LearnerRequest request{count("observations"), count("actions"), count("users"),
                         given.get<double>("epsilon"), given.settings()};
  if (given.has("low"))
    request.box = {from_array<float>(given.object("low")), from_array<float>(given.object("high"))};
  for (const std::string name : {"scales", "reward_scale"}) {
    if (given.has(name))
      add_settings(request.settings, "actor_critic." + name, given.json(name), name + "=");
  }
  return call.run(
      [&](const Context& context) { return std::make_unique<PrivateLearner>(request, context); });
}

void add_episode(PrivateLearner& learner, const nb::dict& arguments) {
  const Keywords given(arguments);
  UserEpisode episode{from_array<double>(given.object("observations")),
                      {},
                      from_array<double>(given.object("rewards")),
                      given.get<bool>("terminated"),
                      given.get<std::string>("user")};
  if (given.has("actions")) {
    episode.actions = from_array<int>(given.object("actions"));
  } else {
    episode.continuous_actions = from_array<double>(given.object("continuous_actions"));
  }
  const nb::gil_scoped_release released;
  learner.add_episode(episode);
}

void skip_user(PrivateLearner& learner, nb::handle user) {
  const auto name = typed<std::string>(from_python(user, "user"), "user");
  const nb::gil_scoped_release released;
  learner.skip(name);
}

}  // namespace

nb::list layers_to_python(const std::vector<LinearLayer>& layers) {
  nb::list all;
  for (const LinearLayer& layer : layers)
    all.append(nb::make_tuple(to_array(layer.weights), to_array(layer.biases)));
  return all;
}

void bind_learner(nb::module_& module) {
  nb::class_<PrivateLearner>(module, "PrivateLearner")
      .def("act", [](PrivateLearner& learner, nb::handle observation,
                     bool greedy) { return learner.act(from_array<double>(observation), greedy); })
      .def("act_in_box",
           [](PrivateLearner& learner, nb::handle observation, bool greedy) {
             return to_array(learner.act_in_box(from_array<double>(observation), greedy));
           })
      .def("add_episode", add_episode)
      .def("skip", skip_user)
      .def("users_seen", &PrivateLearner::users_seen)
      .def("certificate",
           [](const PrivateLearner& learner) { return reply(answer_of(learner.certificate())); })
      .def("layers",
           [](const PrivateLearner& learner) { return layers_to_python(learner.layers()); })
      .def("activation",
           [](const PrivateLearner& learner) { return to_python(learner.activation()); })
      .def("save", [](const PrivateLearner& learner, nb::handle file) {
        learner.save(typed<std::string>(from_python(file, "--out"), "--out"));
      });
  bind_call(module, "make_learner", make_learner);
}

}  // namespace tacit::python
