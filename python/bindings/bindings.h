// The parts of the module tacit._core, which python/tacit/_core.pyi describes.
#pragma once

#include "python/bindings/call.h"
#include "verbs/answers/answers.h"

namespace tacit::python {

void bind_world(nb::module_& module);
void bind_verbs(nb::module_& module);
void bind_studies(nb::module_& module);
void bind_learner(nb::module_& module);

// `extras` are what Python gets beside the JSON: arrays, by name.
inline nb::object reply(const Answer& answer, const nb::dict& extras = {}) {
  return nb::make_tuple(to_python(answer.fields), to_python(answer.text), extras);
}

// A verb takes a dictionary of arguments.
template <class Verb>
void bind_verb(nb::module_& module, const char* name, Verb verb) {
  module.def(name, [verb](const nb::dict& given) {
    const Arguments arguments(given);
    Call call(arguments);
    return verb(arguments, call);
  });
}

// Each layer's weights and biases, flat.
nb::list layers_to_python(const std::vector<LinearLayer>& layers);

}  // namespace tacit::python
