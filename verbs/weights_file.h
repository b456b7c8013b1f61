// A policy's net as a verb returns it, and as a safetensors file.
#pragma once

#include "host/studies/control/games.h"
#include "host/sweep/settings/methods.h"
#include "tacit/shadows.h"

namespace tacit {

std::vector<LinearLayer> layers_of(const PlainNet& policy);

// Earlier weights of tacit's may be replaced, and no other file. Throws InputError.
void check_weights_target(const std::filesystem::path& file);

// Whether a setting is one of this method's own, which its weights record. No parameter of a world
// is, since that may be the secret.
bool is_setting_of(const Method& method, const std::string& key);
// The members `method`, `settings` and perhaps `epsilon`, by which a check can train alike.
Json describe_trainer(const Method& method, const Settings& settings, double epsilon);
// What the file of such a run would say of its trainer and of its net.
Json metadata_of(const ControlRequest& request, const ControlResult& result);

// `about` must not hold a seed: with it, the noise could be undone.
Json weights_metadata(const PlainNet& policy, const Json& about);
std::string weights_bytes(const PlainNet& policy, const Json& about);
void write_weights(const std::filesystem::path& file, const PlainNet& policy, const Json& about);

// The reverse. These throw InputError, or Json's exceptions for metadata that is damaged.

// `file` may be a release's folder.
PolicyWeights read_weights(std::filesystem::path file);
// A file holds each member as text, and here those that are JSON are parsed.
Json parsed_metadata(const std::string& metadata, const std::string& place);
PlainNet net_of_layers(const std::vector<LinearLayer>& layers, const Json& about,
                       const std::string& place);

}  // namespace tacit
