// Preloaded into tacit, it spoils the call numbered TACIT_FAULT_AT among those that change a file:
// half of a write gets through. Then the process is killed, or with TACIT_FAULT=full the disk
// stays full. With TACIT_FAULT=once, that call alone fails.
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

namespace {

std::atomic<long> calls = 0;

long fault_at() { return std::strtol(std::getenv("TACIT_FAULT_AT"), nullptr, 10); }
bool fault_is(const char* kind) { return std::strcmp(std::getenv("TACIT_FAULT"), kind) == 0; }
bool kills() { return fault_is("kill"); }

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool fails() {
  if (++calls != fault_at()) return false;
  if (kills()) raise(SIGKILL);
  errno = ENOSPC;
  return true;
}

}  // namespace

extern "C" ssize_t write(int file, const void* bytes, size_t count) {
  auto* const next = real<ssize_t(int, const void*, size_t)>("write");
  if (file <= STDERR_FILENO) return next(file, bytes, count);
  const long number = ++calls;
  if (number < fault_at() || (number > fault_at() && fault_is("once")))
    return next(file, bytes, count);
  if (number == fault_at()) next(file, bytes, count / 2);
  if (kills()) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

extern "C" ssize_t writev(int file, const iovec* parts, int count) {
  ssize_t total = 0;
  for (const iovec* part = parts; part != parts + count; ++part) {
    const ssize_t written = part->iov_len == 0 ? 0 : write(file, part->iov_base, part->iov_len);
    if (written < 0) return -1;
    total += written;
  }
  return total;
}

extern "C" int rename(const char* from, const char* to) {
  return fails() ? -1 : real<int(const char*, const char*)>("rename")(from, to);
}

extern "C" int fsync(int /*file*/) { return fails() ? -1 : 0; }

extern "C" int remove(const char* path) {
  return fails() ? -1 : real<int(const char*)>("remove")(path);
}
