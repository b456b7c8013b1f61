// Keeps two commands from writing to one folder. A forked child has no part in the lock.
#pragma once

#include <filesystem>

namespace tacit {

class FolderLock {
 public:
  // Makes the folder if need be. Throws InputError, which calls another holder a `command`.
  FolderLock(const std::filesystem::path& folder, const char* command);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace tacit
