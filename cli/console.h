// Standard output and error, and Ctrl-C.
#pragma once

#include <thread>

#include "host/base/json.h"
#include "tacit/context.h"

namespace tacit {

// From now on, the first SIGINT or SIGTERM stops the call, and a second ends the program.
void catch_interrupts();

// On a terminal, until the thread is destroyed: the time so far, whenever no bar is shown.
std::jthread show_time_taken();

// It draws progress and prints notices on standard error, and is stopped by those signals.
Context console_context();

// A log gets a line of progress only now and then. This adds how far a task that was stopped got.
void log_last_progress();

// To standard output. All throw if it cannot be written.
void print(const std::string& text);
void print_json(const Json& answer);

void print_error(const std::string& text);

}  // namespace tacit
