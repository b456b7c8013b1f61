#include "host/data/release_folder.h"

#include <algorithm>

#include "host/base/checksum.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/folder_lock.h"
#include "host/base/text_file.h"

namespace tacit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCertificate = "certificate.json";
// The policy has this name until its certificate is there.
constexpr const char* kWaiting = "policy.csv.waiting";

bool is_policy_name(const fs::path& name) { return name == kPolicyTable || name == kPolicyWeights; }

// What a release that was killed leaves is no reason to refuse the next.
bool has_only_leftovers(const fs::path& folder, bool is_draft) {
  std::error_code ignored;
  if (!is_directory(folder, ignored)) return false;
  const bool is_unfinished = is_draft || exists(folder / kWaiting, ignored);
  return std::all_of(
      fs::directory_iterator(folder, ignored), fs::directory_iterator(), [&](const auto& entry) {
        const fs::path name = entry.path().filename();
        return name == partial_path(kWaiting) || name == kWaiting ||
               name == partial_path(kCertificate) || (name == kCertificate && is_unfinished) ||
               (is_policy_name(name) && is_draft);
      });
}

[[noreturn]] void refuse_full(const fs::path& folder) {
  throw InputError("--out " + folder.string(), "this folder is not empty; name a new one");
}

}  // namespace

std::string policy_checksum(std::string_view text) {
  return Checksum().add(std::as_bytes(std::span(text))).text();
}

bool is_release(const fs::path& folder) {
  std::error_code ignored;
  return exists(folder / kCertificate, ignored) &&
         (exists(folder / kPolicyTable, ignored) || exists(folder / kPolicyWeights, ignored));
}

void require_room_for_release(const fs::path& folder) {
  if (has_only_leftovers(folder, false))
    return require_writable("--out " + folder.string(), folder);
  require_empty_folder("--out", folder);
}

// A new folder is filled under another name, and then renamed. One that is there is filled in
// place, since it may be a mount point or a shell's working directory.
void write_release(const fs::path& folder, const Json& certificate, const std::string& policy,
                   const char* name) {
  const bool is_new = !exists(folder);
  const fs::path whole = folder.has_filename() ? folder : folder.parent_path();
  const fs::path draft = is_new ? partial_path(whole) : folder;
  const FolderLock lock(draft, "release");
  if (!has_only_leftovers(draft, is_new)) refuse_full(draft);
  try {
    for (const char* stale : {kPolicyTable, kPolicyWeights}) fs::remove(draft / stale);
    write_file(draft / kWaiting, policy);
    write_file(draft / kCertificate, certificate.dump(2) + "\n");
    fs::rename(draft / kWaiting, draft / name);
    if (is_new) fs::rename(draft, whole);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    for (const char* own : {name, kCertificate, kWaiting}) fs::remove(draft / own, ignored);
    if (is_new) fs::remove(draft, ignored);
    if (error.code() == std::errc::directory_not_empty) refuse_full(folder);
    throw;
  }
}

void check_if_released(const fs::path& file, std::string_view text) {
  if (!is_policy_name(file.filename()) || !is_release(file.parent_path())) return;
  const fs::path path = file.parent_path() / kCertificate;
  const Json certificate = parse_json(read_text(path));
  if (!certificate.is_object()) throw InputError(path, "this certificate is damaged");
  // Those of the first release of tacit have none.
  if (!certificate.contains(kPolicyChecksum) ||
      certificate[kPolicyChecksum] == policy_checksum(text))
    return;
  throw InputError(
      file, "this is not the policy that " + path.string() +
                " covers: its checksum differs. To use it regardless, copy it out of the folder");
}

}  // namespace tacit
