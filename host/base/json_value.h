// From the JSON that the host works in to the library's values.
#pragma once

#include "host/base/json.h"
#include "tacit/value.h"

namespace tacit {

Value as_value(const Json& json);

}  // namespace tacit
