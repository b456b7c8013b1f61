// Names the file of a user's world that crashes. Any other crash goes to the handler that was there
// before.
#pragma once

namespace tacit {

// What follows the message on standard error: the exit status 2, or an InputError from the call.
enum class AfterCrash { kExit, kThrow };

void catch_crashes_of_worlds(AfterCrash after);

}  // namespace tacit
