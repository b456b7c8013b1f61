// Published figures to lay over our own: CSV with `size`, `method`, `epsilon`, and any of the
// measures and `return`.
#pragma once

#include "host/report/frame.h"
#include "tacit/value.h"

namespace tacit {

// Their `return` is sampled, so it becomes our `test_return`. Errors name `file`.
Frame parse_published(std::string_view text, const std::string& file, const Renames& renames = {});

}  // namespace tacit
