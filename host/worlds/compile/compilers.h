// The two compilers of a user's world: the system's for the CPU, and NVRTC for a GPU.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "host/worlds/compile/carried_headers.h"
#include "tacit/context.h"

namespace tacit {

struct Compilation {
  std::string main;
  std::vector<SourceFile> headers;
  std::vector<std::string> options;
};

// Its message is the compiler's whole output, where each file has the name that includes it.
class CompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The words of CXX, or else c++.
std::vector<std::string> host_compiler();

// What tells each compiler from one that may round differently: its version, and the options in
// CXX.
std::string host_compiler_version(const StopToken& stop);
std::string nvrtc_version();

// The sources are written beside `output`.
void compile_shared_object(const Compilation& compilation, const std::filesystem::path& output,
                           const StopToken& stop);

// Needs NVRTC's libraries, and neither a GPU nor a driver. Only a fault in the source is a
// CompileError.
std::string compile_cubin(const Compilation& compilation);

}  // namespace tacit
