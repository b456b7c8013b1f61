// NVRTC is loaded when it is first needed, so that tacit starts on a machine without it.
#include <cstdlib>

#include "host/compile/compilers.h"
#include "host/compile/shared_object.h"

namespace tacit {
namespace {

// Of the toolkit that tacit was built with, since its runtime is to load the result.
SharedObject load_nvrtc() {
  const std::string name = "libnvrtc.so." TACIT_CUDA_MAJOR;
  std::vector<std::string> folders = {"", TACIT_CUDA_LIBRARIES "/"};
  if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(home + std::string("/lib64/"));
  for (const std::string& folder : folders) {
    if (SharedObject library(folder + name); library.failure().empty()) return library;
  }
  throw std::runtime_error(
      "on a GPU, a world's file needs NVRTC, and " + name +
      " was not found. Add its folder to LD_LIBRARY_PATH, set CUDA_HOME, or use --backend cpu");
}

// Those that host/compile/device_std.h stands for.
std::vector<SourceFile> with_standard_headers(std::vector<SourceFile> headers) {
  for (const char* name :
       {"algorithm", "array",    "assert.h",    "cassert",     "cmath",          "cstddef",
        "cstdint",   "cstdio",   "cstdlib",     "cstring",     "cuda_runtime.h", "math.h",
        "numbers",   "numeric",  "span",        "stddef.h",    "stdint.h",       "stdio.h",
        "stdlib.h",  "string.h", "string_view", "type_traits", "utility",        "vector"}) {
    headers.push_back({name, "#include \"host/compile/device_std.h\"\n"});
  }
  return headers;
}

}  // namespace

std::string compile_cubin(const Compilation& compilation) {
  using Program = void*;
  using Texts = const char* const*;
  static const SharedObject nvrtc = load_nvrtc();

  const std::vector<SourceFile> headers = with_standard_headers(compilation.headers);
  std::vector<const char*> names, texts, options;
  for (const SourceFile& header : headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  for (const std::string& option : compilation.options) options.push_back(option.c_str());

  Program program = nullptr;
  if (nvrtc.function<int(Program*, const char*, const char*, int, Texts, Texts)>(
          "nvrtcCreateProgram")(&program, compilation.main.c_str(), "main.cu",
                                static_cast<int>(headers.size()), texts.data(),
                                names.data()) != 0) {
    throw std::runtime_error("NVRTC could not start");
  }
  const std::unique_ptr<Program, int (*)(Program*)> owner(
      &program, nvrtc.function<int(Program*)>("nvrtcDestroyProgram"));
  const auto fetch = [&](const std::string& getter) {
    std::size_t size = 0;
    nvrtc.function<int(Program, std::size_t*)>((getter + "Size").c_str())(program, &size);
    std::string bytes(size, '\0');
    nvrtc.function<int(Program, char*)>(getter.c_str())(program, bytes.data());
    return bytes;
  };
  if (nvrtc.function<int(Program, int, Texts)>("nvrtcCompileProgram")(
          program, static_cast<int>(options.size()), options.data()) != 0) {
    const std::string log = fetch("nvrtcGetProgramLog");
    throw CompileError(log.substr(0, log.find('\0')));
  }
  return fetch("nvrtcGetCUBIN");
}

}  // namespace tacit
