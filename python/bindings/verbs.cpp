// Runs any verb, by its table of options.
#include <nanobind/stl/string.h>

#include "host/base/error.h"
#include "python/bindings/bindings.h"
#include "python/bindings/tables.h"

namespace tacit::python {
namespace {

nb::object extra_to_python(const Answer::Extra& extra) {
  if (const auto* whole = std::get_if<std::vector<int>>(&extra)) return to_array(*whole);
  if (const auto* real = std::get_if<std::vector<double>>(&extra)) return to_array(*real);
  if (const auto* layers = std::get_if<std::vector<LinearLayer>>(&extra))
    return layers_to_python(*layers);
  return to_python(std::get<Json>(extra));
}

nb::object run_verb(const std::string& name, const nb::dict& given) {
  const Verb& verb = find_named(verbs(), name, "verb", "tacit");
  const Keywords keywords(given);
  Call call(keywords);
  Arguments arguments = keywords.for_options(verb.options, &call);
  arguments.check_combination(name);
  return reply(call.run([&](const Context& context) { return verb.run(arguments, context); }));
}

// For each verb, the default of each option as the help shows it.
nb::object list_options() {
  Json all;
  for (const Verb& verb : verbs()) {
    for (const Option& option : verb.options) all[verb.name][option.name] = option.shown_default;
  }
  return to_python(all);
}

}  // namespace

nb::object reply(const Answer& answer) {
  if (!answer.failure.empty()) throw std::runtime_error(answer.failure);
  const nb::dict extras;
  for (const auto& [name, extra] : answer.extras) extras[name.c_str()] = extra_to_python(extra);
  return nb::make_tuple(to_python(answer.fields), to_python(answer.text), extras);
}

void bind_verbs(nb::module_& module) {
  module.def("run_verb", run_verb);
  module.def("list_options", list_options);
  module.def("gaussian_noise", [](const nb::dict& keywords) {
    const Keywords given(keywords);
    return gaussian_noise(given.get<double>("epsilon"), given.get<double>("delta"),
                          given.get<double>("sensitivity"));
  });
  module.def("find_column",
             [](const nb::dict& keywords) { return find_column(Keywords(keywords)); });
}

}  // namespace tacit::python
