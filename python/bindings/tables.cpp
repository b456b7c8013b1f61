#include "python/bindings/tables.h"

#include "verbs/values.h"

namespace tacit::python {
namespace {

std::string plain_text(nb::handle text) { return from_python(text, "table").get<std::string>(); }

template <class Number>
std::vector<Number> array_or_none(const nb::object& array) {
  return array.is_none() ? std::vector<Number>() : from_array<Number>(array);
}

InputColumn column_from(nb::handle given) {
  InputColumn column{
      plain_text(given.attr("name")), {}, array_or_none<bool>(given.attr("missing"))};
  const std::string kind = plain_text(given.attr("kind"));
  const nb::object cells = given.attr("cells");
  if (kind == "float64") {
    column.cells = from_array<double>(cells);
  } else if (kind == "float32") {
    column.cells = from_array<float>(cells);
  } else if (kind == "int64") {
    column.cells = from_array<std::int64_t>(cells);
  } else if (kind == "bool") {
    column.cells = from_array<bool>(cells);
  } else if (kind == "times") {
    column.cells = InputColumn::Times{from_array<std::int64_t>(cells),
                                      array_or_none<std::int32_t>(given.attr("utc_offsets"))};
  } else if (kind == "categories") {
    InputColumn::Categories categories{{}, from_array<std::int32_t>(cells)};
    for (const nb::handle name : nb::object(given.attr("names")))
      categories.names.push_back(plain_text(name));
    column.cells = std::move(categories);
  } else {
    column.cells = InputColumn::Unreadable{plain_text(given.attr("cause"))};
  }
  return column;
}

}  // namespace

std::optional<InputTable> table_of(nb::handle given) {
  if (!nb::isinstance(given, nb::module_::import_("tacit._tables").attr("Columns")))
    return std::nullopt;
  InputTable table{{}, plain_text(given.attr("name"))};
  for (const nb::handle part : nb::object(given.attr("parts"))) {
    std::vector<InputColumn>& columns = table.parts.emplace_back();
    for (const nb::handle column : part) columns.push_back(column_from(column));
  }
  return table;
}

nb::object find_column(const Keywords& given) {
  const auto found =
      place_of_column(given.get<std::string>("column"),
                      given.get<std::vector<std::string>>("header"), given.settings());
  return found ? nb::cast(*found) : nb::none();
}

}  // namespace tacit::python
