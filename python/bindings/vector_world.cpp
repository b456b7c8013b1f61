#include "verbs/vector_world.h"

#include "python/bindings/bindings.h"

namespace tacit::python {
namespace {

// The package has made these arrays, or has checked their sizes.
template <class Number>
using Flat = nb::ndarray<Number, nb::c_contig, nb::device::cpu>;

VectorWorld load_vector_world(const Keywords& given, Call& call) {
  const auto env = typed<std::string>(from_python(given.object("env"), "world"), "world");
  const Overrides settings = given.settings();
  return call.run([&](const Context& context) { return VectorWorld(env, settings, context); });
}

// The totals, and then None or the world's fault as a status and a sentence.
nb::object advance_instances(WorldInstances& instances, const VectorArrays& arrays) {
  const VectorTotals totals = instances.advance(arrays);
  nb::object fault = nb::none();
  if (totals.fault) {
    const auto [status, cause] = instances.explain(totals.fault);
    fault = nb::make_tuple(to_python(status), to_python(cause));
  }
  return nb::make_tuple(totals.steps, totals.episodes, totals.returns, fault);
}

nb::object step_by_actions(WorldInstances& instances, const Flat<const std::uint8_t>& actions,
                           const Flat<float>& observations, const Flat<double>& rewards,
                           const Flat<bool>& terminated, const Flat<bool>& truncated,
                           const Flat<float>& measures) {
  // The world reads whichever of the two kinds it has.
  return advance_instances(
      instances, {observations.data(), reinterpret_cast<const std::int64_t*>(actions.data()),
                  reinterpret_cast<const float*>(actions.data()), rewards.data(), terminated.data(),
                  truncated.data(), measures.data()});
}

}  // namespace

void bind_vector_world(nb::module_& module) {
  nb::class_<VectorWorld>(module, "VectorWorld").def("describe", [](const VectorWorld& world) {
    return to_python(world.describe());
  });
  nb::class_<WorldInstances>(module, "WorldInstances")
      .def(nb::init<const VectorWorld&, int, bool>())
      .def("seed", &WorldInstances::seed)
      .def("end", [](WorldInstances& instances,
                     const Flat<const bool>& flags) { instances.end(flags.data()); })
      .def("start",
           [](WorldInstances& instances, const Flat<float>& observations) {
             return advance_instances(instances, {observations.data()});
           })
      .def("step", step_by_actions);
  bind_call(module, "load_vector_world", load_vector_world);
}

}  // namespace tacit::python
