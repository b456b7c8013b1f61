// The folder of a release: a policy, and a certificate that holds the policy's checksum.
#pragma once

#include <filesystem>

#include "host/base/json.h"

namespace tacit {

// A release has one of these.
constexpr const char* kPolicyTable = "policy.csv";
constexpr const char* kPolicyWeights = "policy.safetensors";

constexpr const char* kPolicyChecksum = "policy_crc32";
std::string policy_checksum(std::string_view text);

bool is_release(const std::filesystem::path& folder);

// Before the work. Throws InputError unless the folder is new or empty, and can be written.
void require_room_for_release(const std::filesystem::path& folder);

// Both files appear or neither does, and of two releases at once one is refused.
void write_release(const std::filesystem::path& folder, const Json& certificate,
                   const std::string& policy, const char* name = kPolicyTable);

// Throws InputError if this is the policy of a release, and not the one that was certified.
void check_if_released(const std::filesystem::path& file, std::string_view text);

}  // namespace tacit
