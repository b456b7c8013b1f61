// Turns a compiler's output into a message that begins at the user's own line.
#pragma once

#include "host/worlds/compile/carried_headers.h"
#include "tacit/context.h"

namespace tacit {

// What compilers know the user's file as.
constexpr const char* kWorldHeader = "users_world.h";

// `world` has the name that the user gave, and `target` is as in "the CPU".
InputError explain_compile_error(const std::string& output, const SourceFile& world,
                                 const std::string& target);

}  // namespace tacit
