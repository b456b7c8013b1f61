// The frontier of tacit hide, as a page.
#pragma once

#include "tacit/hide.h"

namespace tacit {

std::string hiding_page(const std::string& world, const HidingFrontier& frontier);

}  // namespace tacit
