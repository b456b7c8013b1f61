#include "host/worlds/compile/cache.h"

#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/key.h"
#include "host/base/build.h"
#include "host/base/files.h"

namespace tacit {
namespace {

[[noreturn]] void refuse_cache(const std::string& cause) {
  throw std::runtime_error(cause + ". Set TACIT_CACHE to a folder of your own for compiled worlds");
}

std::filesystem::path cache_folder() {
  for (const auto& [variable, rest] :
       {std::pair{"TACIT_CACHE", ""}, {"XDG_CACHE_HOME", "tacit"}, {"HOME", ".cache/tacit"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return std::filesystem::absolute(value) / rest;
  }
  refuse_cache("there is no HOME");
}

// What is in it gets run, so nobody else may be able to put anything there.
std::filesystem::path private_cache_folder() {
  std::filesystem::path folder = cache_folder() / "worlds";
  std::error_code ignored;
  create_directories(folder.parent_path(), ignored);
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      stat(folder.c_str(), &status) != 0)
    refuse_cache(
        fmt::format("cannot make {}: {}", folder.string(), std::generic_category().message(errno)));
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    refuse_cache("others can write to " + folder.string());
  return folder;
}

void make_whole(const std::filesystem::path& file,
                const std::function<void(const std::filesystem::path&)>& make) {
  const std::filesystem::path folder = file.parent_path();
  std::string work = folder / "compiling-XXXXXX";
  const auto remove_work = [](const char* path) {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  };
  const std::unique_ptr<char, decltype(remove_work)> made(mkdtemp(work.data()));
  if (!made)
    refuse_cache(fmt::format("cannot write in {}: {}", folder.string(),
                             std::generic_category().message(errno)));
  const std::filesystem::path output = work / file.filename();
  make(output);
  rename(output, file);
}

}  // namespace

std::string hash_of(const std::string& text) {
  const Key key = KeyHasher().add_text(text).key();
  return fmt::format("{:08x}{:08x}", key.high, key.low);
}

std::filesystem::path cached(const std::string& recipe, const std::string& extension,
                             const std::function<void(const std::filesystem::path&)>& make) {
  std::filesystem::path file = private_cache_folder() / (hash_of(build_id() + recipe) + extension);
  if (exists(file)) return file;
  make_whole(file, make);
  return file;
}

std::string remembered(const std::string& question,
                       const std::function<std::string(const std::filesystem::path&)>& ask) {
  const std::filesystem::path file = private_cache_folder() / (hash_of(question) + ".txt");
  std::string answer;
  try {
    make_whole(file, [&](const std::filesystem::path& output) {
      answer = ask(output);
      write_file(output, answer);
    });
  } catch (const std::runtime_error&) {
    if (!exists(file)) throw;
  }
  return answer.empty() ? read_bytes(file) : answer;
}

}  // namespace tacit
