// Standard output and error, and Ctrl-C.
#pragma once

#include "host/base/json.h"
#include "tacit/context.h"

namespace tacit {

// From now on, the first SIGINT or SIGTERM stops the call, and a second ends the program.
void catch_interrupts();

// It draws progress and prints notices on standard error, and is stopped by those signals.
Context console_context();

// To standard output. Both throw if it cannot be written.
void print(const std::string& text);
void print_json(const Json& answer);

void print_error(const std::string& text);

std::string format_duration(double seconds);

}  // namespace tacit
