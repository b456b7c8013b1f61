// Thrust on the device. Its file is slow to compile, so it knows nothing of the launcher.
#pragma once

#include <functional>

#include "kernels/kernel.h"

namespace tacit {

// Sorts the keys in place. `allocate` gives that many integers on the card, and `fetch` copies
// back.
Histogram device_histogram(
    std::int32_t* keys, std::size_t count,
    const std::function<std::int32_t*(std::size_t)>& allocate,
    const std::function<std::vector<std::int32_t>(const std::int32_t*, std::size_t)>& fetch);

}  // namespace tacit
