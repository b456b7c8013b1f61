#include "host/base/folder_lock.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/base/error.h"

namespace tacit {

FolderLock::FolderLock(const std::filesystem::path& folder, const char* command) {
  std::error_code error;
  create_directories(folder, error);
  if (error) throw InputError(folder, "cannot be made a folder: " + error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError(folder, "cannot be opened: " + std::generic_category().message(errno));
  }
  // Any other failure means a file system without locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(folder, std::string("another ") + command + " is writing to this folder");
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace tacit
