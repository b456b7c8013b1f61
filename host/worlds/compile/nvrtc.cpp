// NVRTC is loaded when it is first needed, so that tacit starts on a machine without it.
#include <cstdlib>

#include <fmt/format.h>

#include "host/worlds/compile/cache.h"
#include "host/worlds/compile/compilers.h"
#include "host/worlds/compile/shared_object.h"

namespace tacit {
namespace {

// NVRTC opens its built-in functions by their file's name alone, so it finds those of a folder
// outside the loader's path only if they are loaded already.
struct Nvrtc {
  SharedObject compiler, builtins;
  std::string version;
};

// Each ends in a slash, but for the empty one that stands for the loader's own path.
std::vector<std::string> nvrtc_folders() {
  std::vector<std::string> folders;
  if (const char* home = std::getenv("CUDA_HOME"))
    folders = {home + std::string("/lib64/"), home + std::string("/lib/")};
  folders.insert(folders.end(), {"", TACIT_CUDA_LIBRARIES "/"});
  return folders;
}

// Of the major version that tacit was built with, since its runtime is to load the result.
Nvrtc load_nvrtc() {
  std::string missing = "libnvrtc.so." TACIT_CUDA_MAJOR;
  for (const std::string& folder : nvrtc_folders()) {
    const SharedObject compiler(folder + "libnvrtc.so." TACIT_CUDA_MAJOR);
    if (!compiler.failure().empty()) continue;
    int major = 0;
    int minor = 0;
    compiler.function<int(int*, int*)>("nvrtcVersion")(&major, &minor);
    const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    missing = compiler.folder() / name;
    for (const std::string& place : {missing, name}) {
      if (const SharedObject builtins(place); builtins.failure().empty())
        return {compiler, builtins, fmt::format("NVRTC {}.{}", major, minor)};
    }
  }
  throw std::runtime_error(
      "on a GPU, a world's file needs NVRTC, and " + missing +
      " was not found. Set CUDA_HOME to a whole CUDA toolkit, add NVRTC's folder to "
      "LD_LIBRARY_PATH, or use --backend cpu");
}

const Nvrtc& loaded_nvrtc() {
  static const Nvrtc libraries = load_nvrtc();
  return libraries;
}

// Those that host/worlds/compile/device_std.h stands for.
std::vector<SourceFile> with_standard_headers(std::vector<SourceFile> headers) {
  for (const char* name :
       {"algorithm", "array",    "assert.h",    "cassert",     "cmath",          "cstddef",
        "cstdint",   "cstdio",   "cstdlib",     "cstring",     "cuda_runtime.h", "math.h",
        "numbers",   "numeric",  "span",        "stddef.h",    "stdint.h",       "stdio.h",
        "stdlib.h",  "string.h", "string_view", "type_traits", "utility",        "vector"}) {
    headers.push_back({name, "#include \"host/worlds/compile/device_std.h\"\n"});
  }
  return headers;
}

}  // namespace

std::string nvrtc_version() {
  return remembered("NVRTC " TACIT_CUDA_MAJOR, [](const std::filesystem::path& /*scratch*/) {
    return loaded_nvrtc().version;
  });
}

std::string compile_cubin(const Compilation& compilation) {
  using Program = void*;
  using Texts = const char* const*;
  constexpr int kErrorInSource = 6;  // NVRTC_ERROR_COMPILATION.
  const SharedObject& nvrtc = loaded_nvrtc().compiler;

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
  const int status = nvrtc.function<int(Program, int, Texts)>("nvrtcCompileProgram")(
      program, static_cast<int>(options.size()), options.data());
  if (status == 0) return fetch("nvrtcGetCUBIN");
  std::string log = fetch("nvrtcGetProgramLog");
  log = log.substr(0, log.find('\0'));
  if (status == kErrorInSource) throw CompileError(log);
  throw std::runtime_error(fmt::format(
      "the NVRTC in {} failed, through no fault of the world: {}\n{}", nvrtc.folder().string(),
      nvrtc.function<const char*(int)>("nvrtcGetErrorString")(status), log));
}

}  // namespace tacit
