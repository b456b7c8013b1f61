#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/files.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/worlds/compile/cache.h"
#include "host/worlds/compile/compilers.h"

namespace tacit {
namespace {

[[noreturn]] void refuse_compiler(const std::string& program, const std::string& cause) {
  throw std::runtime_error(
      fmt::format("a world's file needs a C++20 compiler, and '{}' cannot be run: {}. Install g++ "
                  "12 or later, or name a compiler in CXX",
                  program, cause));
}

// GCC begins with the name by which it was called, as in "c++ (Debian 12.2.0-14) 12.2.0". A
// wrapper's warnings may come before that line.
std::string version_in(const std::string& log) {
  for (const std::string_view line : split(log, '\n')) {
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos) continue;
    if (line.substr(space).starts_with(" (")) return "GCC " + std::string(trim(line.substr(space)));
    if (line.find("version") != std::string_view::npos) return std::string(trim(line));
  }
  return std::string(trim(log));
}

// In a process group of its own, so that a stop can end the programs that it starts in turn.
pid_t start_compiler(std::vector<std::string> words, const std::filesystem::path& log) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // Its errors are read in English.
  std::string language = "LC_ALL=C";
  std::vector<char*> variables = {language.data()};
  for (char** given = environ; *given != nullptr; ++given) {
    if (!std::string_view(*given).starts_with("LC_ALL=")) variables.push_back(*given);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return child;
  refuse_compiler(words[0], std::generic_category().message(error));
}

bool ends_well(pid_t child, const StopToken& stop) {
  int status = 0;
  try {
    while (waitpid(child, &status, WNOHANG) == 0) {
      stop.throw_if_requested();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  } catch (const Interrupted&) {
    kill(-child, SIGTERM);
    waitpid(child, &status, 0);
    throw;
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

std::vector<std::string> host_compiler() {
  const char* given = std::getenv("CXX");
  std::vector<std::string> words;
  for (const std::string_view word : split(given == nullptr ? "" : given, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) words.emplace_back("c++");
  return words;
}

std::string host_compiler_version(const StopToken& stop) {
  std::vector<std::string> words = host_compiler();
  std::string options;
  for (const std::string& word : words) options += word.starts_with('-') ? " " + word : "";
  words.emplace_back("--version");
  return remembered(fmt::format("{}", fmt::join(words, " ")),
                    [&](const std::filesystem::path& log) {
                      if (!ends_well(start_compiler(words, log), stop))
                        refuse_compiler(words[0], "it fails on --version");
                      return version_in(valid_text(read_bytes(log))) + valid_text(options);
                    });
}

void compile_shared_object(const Compilation& compilation, const std::filesystem::path& output,
                           const StopToken& stop) {
  const std::filesystem::path folder = output.parent_path() / "";
  for (const SourceFile& header : compilation.headers)
    write_file(folder / header.name, header.text);
  write_file(folder / "main.cpp", compilation.main);
  std::vector<std::string> words = host_compiler();
  words.insert(words.end(), compilation.options.begin(), compilation.options.end());
  words.insert(words.end(), {"-shared", "-fPIC", "-I", folder, folder / "main.cpp", "-o", output});
  if (ends_well(start_compiler(words, folder / "log"), stop) && exists(output)) return;
  throw CompileError(replaced(valid_text(read_bytes(folder / "log")), valid_text(folder), ""));
}

}  // namespace tacit
