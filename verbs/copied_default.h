// Noise replaces a member after the world is built. If the secret is that member's default, then
// whatever else was built from it keeps the true value.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacit {

// Another name in a world's C++ source that holds the default of `member`: a member that is
// initialised from it, or a constant that it is initialised from and that has a further use. This
// reads names alone, so it misses a number that is typed twice.
std::optional<std::string> copy_of_default(std::string_view source, std::string_view member);

}  // namespace tacit
