#include "python/bindings/tables.h"

#include <algorithm>

#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/input/columns.h"
#include "host/input/spelling.h"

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

nb::object find_column(const Arguments& given) {
  constexpr std::string_view kRename = "rename.";
  const auto ours = given.get<std::string>("column");
  ColumnNames names{.with_aliases = {ours}};
  for (const Override& setting : given.settings()) {
    const auto* theirs = std::get_if<std::string>(&setting.value);
    if (setting.key.starts_with(kRename) && theirs != nullptr)
      names.renames[setting.key.substr(kRename.size())] = *theirs;
  }
  std::vector<std::string> header;
  for (const std::string& name : given.list<std::string>("header"))
    header.push_back(column_key(trim(valid_text(name))));
  names.apply(header);
  const auto found = std::find(header.begin(), header.end(), ours);
  return found == header.end() ? nb::none() : nb::cast(found - header.begin());
}

}  // namespace tacit::python
