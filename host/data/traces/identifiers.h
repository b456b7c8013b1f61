// Columns that tell two files apart without saying anything of how the agents behave.
#pragma once

#include "host/data/traces/comparison.h"

namespace tacit {

// Leaves them out, or only warns if the user chose the columns. Throws InputError if the files then
// have different variables, or none.
void drop_identifiers(Comparison& comparison, bool columns_were_chosen);

}  // namespace tacit
