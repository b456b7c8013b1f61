// The command line of tacit: flags in, one command run.
#pragma once

namespace tacit {

// Returns the exit status. It takes over SIGINT and SIGTERM.
int run_command_line(int count, const char* const* arguments);

}  // namespace tacit
