#include <system_error>

#include <nanobind/stl/string.h>

#include "cli/command_line.h"
#include "host/base/build.h"
#include "host/base/text_file.h"
#include "python/bindings/bindings.h"

namespace tacit::python {
namespace {

void translate_error(const std::exception_ptr& error, void* /*payload*/) {
  const auto raise = [](PyObject* type, const std::exception& cause) {
    PyErr_SetObject(type, to_python(valid_text(cause.what())).ptr());
  };
  try {
    std::rethrow_exception(error);
  } catch (const InputError& cause) {
    raise(PyExc_ValueError, cause);
  } catch (const std::system_error& cause) {
    raise(PyExc_OSError, cause);
  } catch (const std::runtime_error& cause) {
    raise(PyExc_RuntimeError, cause);
  }
}

int run_command(nb::handle given) {
  const auto words = from_python(given, "arguments").get<std::vector<std::string>>();
  std::vector<const char*> arguments = {"tacit"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  return run_command_line(static_cast<int>(arguments.size()), arguments.data());
}

void bind_module(nb::module_& module) {
  // Its own domain keeps this from the exceptions of other modules that are made with nanobind.
  nb::register_exception_translator(translate_error);
  // A notebook keeps its objects to the end, and that is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = version();
  module.def("run_command", run_command);
  bind_world(module);
  bind_verbs(module);
  bind_learner(module);
  bind_vector_world(module);
}

}  // namespace
}  // namespace tacit::python

NB_MODULE(_core, module) { tacit::python::bind_module(module); }  // NOLINT: nanobind's macro.
