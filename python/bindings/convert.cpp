#include "python/bindings/convert.h"

#include "tacit/context.h"

namespace tacit::python {
namespace {

// Deeper than any setting. A list that holds itself ends here too.
constexpr int kMaxDepth = 8;

std::string text_of(nb::handle value, const std::string& place) {
  const auto bytes =
      nb::steal<nb::bytes>(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  std::string text(bytes.c_str(), bytes.size());
  if (text.find('\0') != std::string::npos) throw InputError(place, "it holds a null character");
  return text;
}

Json converted(nb::handle value, const std::string& place, int depth) {
  if (depth > kMaxDepth) throw InputError(place, "it is nested too deeply");
  if (value.is_none()) return nullptr;
  if (nb::isinstance<nb::bool_>(value)) return value.ptr() == Py_True;
  if (PyLong_Check(value.ptr())) {
    int overflow = 0;
    const std::int64_t whole = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    return overflow == 0 ? Json(whole) : Json(overflow * 1e300);
  }
  if (PyFloat_Check(value.ptr())) return PyFloat_AsDouble(value.ptr());
  if (PyUnicode_Check(value.ptr())) return text_of(value, place);
  for (const char* plainer : {"__fspath__", "tolist"}) {
    if (nb::hasattr(value, plainer)) return converted(value.attr(plainer)(), place, depth + 1);
  }
  if (nb::hasattr(value, "items")) {
    Json members = Json::object();
    for (const nb::handle item : value.attr("items")())
      members[to_text(converted(item[0], place, depth + 1))] = converted(item[1], place, depth + 1);
    return members;
  }
  if (!PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr()) && !PyRange_Check(value.ptr()))
    throw InputError(
        place, std::string("it cannot take a value of the type ") + nb::inst_name(value).c_str());
  if (nb::len(value) > 10'000'000) throw InputError(place, "a list has ten million items at most");
  Json items = Json::array();
  for (const nb::handle item : value) items.push_back(converted(item, place, depth + 1));
  return items;
}

}  // namespace

Json from_python(nb::handle value, const std::string& place) { return converted(value, place, 0); }

nb::str to_python(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

nb::object to_python(const Json& value) {
  if (value.is_null()) return nb::none();
  if (value.is_boolean()) return nb::bool_(value.get<bool>());
  if (value.is_number_unsigned()) return nb::int_(value.get<std::uint64_t>());
  if (value.is_number_integer()) return nb::int_(value.get<std::int64_t>());
  if (value.is_number()) return nb::float_(value.get<double>());
  if (value.is_string()) return to_python(value.get_ref<const std::string&>());
  if (value.is_array()) {
    nb::list items;
    for (const Json& item : value) items.append(to_python(item));
    return items;
  }
  nb::dict members;
  for (const auto& [key, item] : value.items()) members[to_python(key)] = to_python(item);
  return members;
}

}  // namespace tacit::python
