// The parts of the module tacit._core, which python/tacit/_core.pyi describes.
#pragma once

#include "python/bindings/call.h"

namespace tacit::python {

void bind_world(nb::module_& module);
void bind_verbs(nb::module_& module);
void bind_learner(nb::module_& module);
void bind_vector_world(nb::module_& module);

// A tuple of its JSON, its text and its extras. Throws if the answer is of a failure.
nb::object reply(const Answer& answer);

// The function takes a dictionary of keywords, and may do its work in the call.
template <class Function>
void bind_call(nb::module_& module, const char* name, Function function) {
  module.def(name, [function](const nb::dict& given) {
    const Keywords keywords(given);
    Call call(keywords);
    return function(keywords, call);
  });
}

// Each layer's weights and biases, flat.
nb::list layers_to_python(const std::vector<LinearLayer>& layers);

}  // namespace tacit::python
