// Between Python's objects and the library's values.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "host/base/json.h"

namespace tacit::python {

namespace nb = nanobind;

// Numbers, text, paths, lists and mappings, NumPy's included. Throws InputError.
Json from_python(nb::handle value, const std::string& place);

nb::object to_python(const Json& value);
// Bytes that are not UTF-8, as a path may have, survive the trip both ways.
nb::str to_python(const std::string& text);

// The package hands over only such arrays, and has checked their shapes.
template <class Number>
std::vector<Number> from_array(nb::handle array) {
  const auto view = nb::cast<nb::ndarray<const Number, nb::c_contig, nb::device::cpu>>(array);
  return std::vector<Number>(view.data(), view.data() + view.size());
}

// With one axis.
template <class Values>
nb::object to_array(const Values& values) {
  using Number = typename Values::value_type;
  auto copy = std::make_unique<Number[]>(values.size());
  std::copy(values.begin(), values.end(), copy.get());
  const nb::capsule owner(copy.get(),
                          [](void* data) noexcept { delete[] static_cast<Number*>(data); });
  return nb::cast(nb::ndarray<nb::numpy, Number>(copy.release(), {values.size()}, owner));
}

}  // namespace tacit::python
