#include "host/base/files.h"

#include <cerrno>
#include <cstdlib>
#include <sstream>

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "host/base/error.h"

namespace tacit {
namespace {

// Without this, a power cut after a rename can leave an empty file in the old one's place.
bool sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  errno = error;
  return error == 0 || error == EINVAL;  // Not every file system can.
}

// An empty file for the owner alone. A reader who opened it before its mode was set would keep it.
void create_closed(const std::filesystem::path& path) {
  unlink(path.c_str());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) throw_write_error(path);
  close(descriptor);
}

// Lets nobody read `path` who could not read `model`. Where a file system or the user's rights do
// not allow a change, the file stays closed.
void copy_access(const std::filesystem::path& model, const std::filesystem::path& path) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  struct stat old {};
  if (stat(model.c_str(), &old) != 0) return;
  const bool keeps_group = chown(path.c_str(), old.st_uid, old.st_gid) == 0 ||
                           chown(path.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  std::string list(XATTR_SIZE_MAX, ' ');
  const ssize_t size = getxattr(model.c_str(), kAccessList, list.data(), list.size());
  removexattr(path.c_str(), kAccessList);
  const bool keeps_readers =
      keeps_group && (size <= 0 || setxattr(path.c_str(), kAccessList, list.data(), size, 0) == 0);
  chmod(path.c_str(), old.st_mode & (keeps_readers ? 0777U : 0700U));
}

}  // namespace

std::filesystem::path partial_path(const std::filesystem::path& path) {
  return path.string() + ".partial";
}

void throw_write_error(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

void replace_file(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write) {
  // A link, a pipe or a device is written through: a rename would put a plain file in its place.
  const auto status = std::filesystem::symlink_status(path);
  const bool in_place = exists(status) && !is_regular_file(status);
  const std::filesystem::path written = in_place ? path : partial_path(path);
  const bool replaces = is_regular_file(status);
  if (replaces) create_closed(written);
  std::ofstream file(written, std::ios::binary);
  try {
    if (file) write(file);
    file.close();
    if (!file || (!in_place && !sync_to_disk(written))) throw_write_error(path);
    if (replaces) copy_access(path, written);
    if (!in_place) std::filesystem::rename(written, path);
  } catch (...) {
    // On a full disk, the half-written file is the first space to give back.
    std::error_code ignored;
    if (!in_place) std::filesystem::remove(written, ignored);
    throw;
  }
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  if (path.has_parent_path()) create_directories(path.parent_path());
  replace_file(path, [&](std::ostream& file) { file << text; });
}

void open_to_append(std::ofstream& file, const std::filesystem::path& path) {
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path, std::ios::binary | std::ios::app);
  if (!file) throw_write_error(path);
}

std::string read_bytes(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string read_start(const std::filesystem::path& path, std::size_t bytes) {
  std::string start(bytes, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

void require_writable(const std::string& place, std::filesystem::path folder) {
  std::error_code ignored;
  folder = absolute(folder / ".", ignored);
  while (!exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  // Permissions do not show a full or read-only disk, so a file is made.
  std::string probe = folder / ".tacit-XXXXXX";
  const int descriptor = mkstemp(probe.data());
  if (descriptor < 0)
    throw InputError(place, "cannot be written: " + std::generic_category().message(errno));
  close(descriptor);
  unlink(probe.c_str());
}

void require_empty_folder(const std::string& flag, const std::filesystem::path& folder) {
  const std::string place = flag + " " + folder.string();
  std::error_code ignored;
  if (folder.empty() || (exists(folder, ignored) && !is_directory(folder, ignored))) {
    throw InputError(place, "a folder is needed");
  }
  if (exists(folder, ignored) && !is_empty(folder, ignored)) {
    throw InputError(place, "this folder is not empty; name a new one");
  }
  require_writable(place, folder);
}

}  // namespace tacit
