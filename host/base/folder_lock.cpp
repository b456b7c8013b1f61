#include "host/base/folder_lock.h"

#include <cerrno>
#include <mutex>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/base/error.h"

namespace tacit {
namespace {

// A lock lasts while any copy of its descriptor is open. A forked child therefore closes its
// copies, or a worker that outlives a killed sweep would keep the folder locked.
struct HeldLocks {
  std::mutex mutex;
  std::vector<int*> descriptors;
};

HeldLocks& held_locks() {
  // Never destroyed, since a process may fork while it exits.
  static HeldLocks* const held = [] {
    pthread_atfork([] { held_locks().mutex.lock(); }, [] { held_locks().mutex.unlock(); },
                   [] {
                     for (int* descriptor : held_locks().descriptors)
                       close(std::exchange(*descriptor, -1));
                     held_locks().descriptors.clear();
                     held_locks().mutex.unlock();
                   });
    return new HeldLocks;
  }();
  return *held;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder, const char* command) {
  std::error_code error;
  create_directories(folder, error);
  if (error) throw InputError(folder, "cannot be made a folder: " + error.message());
  const std::lock_guard no_fork(held_locks().mutex);
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError(folder, "cannot be opened: " + std::generic_category().message(errno));
  }
  // Any other failure means a file system without locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(folder, std::string("another ") + command + " is writing to this folder");
  }
  held_locks().descriptors.push_back(&descriptor_);
}

FolderLock::~FolderLock() {
  const std::lock_guard no_fork(held_locks().mutex);
  if (std::erase(held_locks().descriptors, &descriptor_) == 0) return;  // In a forked child.
  flock(descriptor_, LOCK_UN);  // A child that has only just begun still has its copy.
  close(descriptor_);
}

}  // namespace tacit
