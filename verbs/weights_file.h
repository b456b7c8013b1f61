// A policy's net as a verb returns it, and as a safetensors file.
#pragma once

#include "host/studies/control/games.h"
#include "tacit/control.h"

namespace tacit {

std::vector<LinearLayer> layers_of(const PlainNet& policy);

// Earlier weights of tacit's may be replaced, and no other file. Throws InputError.
void check_weights_target(const std::filesystem::path& file);

// `about` must not hold a seed: with it, the noise could be undone.
Json weights_metadata(const PlainNet& policy, const Json& about);
std::string weights_bytes(const PlainNet& policy, const Json& about);
void write_weights(const std::filesystem::path& file, const PlainNet& policy, const Json& about);

}  // namespace tacit
