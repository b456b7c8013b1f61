// Standard output and error, and Ctrl-C.
#pragma once

#include "answers/answers.h"

namespace tacit {

// From now on, the first SIGINT or SIGTERM stops the call, and a second ends the program.
void catch_interrupts();

// It draws progress and prints notices on standard error, and is stopped by those signals.
Context console_context();

// To standard output. All throw if it cannot be written.
void print(const std::string& text);
void print_json(const Json& answer);
void show(const Answer& answer, bool as_json);

void print_error(const std::string& text);

}  // namespace tacit
