// Tables that the package has taken apart into typed columns.
#pragma once

#include "python/bindings/keywords.h"

namespace tacit::python {

// From a tacit._tables.Columns, or nothing from anything else.
std::optional<InputTable> table_of(nb::handle given);

// The place in "header" of what is read as "column", under the call's renames.
nb::object find_column(const Keywords& given);

}  // namespace tacit::python
