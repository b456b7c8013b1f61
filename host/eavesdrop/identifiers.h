// Columns that tell two files apart without saying anything of how the agents behave.
#pragma once

#include "host/eavesdrop/comparison.h"

namespace tacit {

// Leaves them out, or only warns if the user chose the columns. Throws InputError if the files then
// have different variables, or none.
void drop_identifiers(Comparison& comparison, bool columns_were_chosen);

// Keeps the groups where each file has enough. Throws InputError if it cannot, and they were asked
// for.
void settle_groups(Comparison& comparison, bool were_asked_for);

}  // namespace tacit
