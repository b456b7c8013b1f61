// The user's names in a command's answer.
#pragma once

#include "host/base/json.h"
#include "host/base/text_file.h"
#include "tacit/world.h"

namespace tacit {

// A state or an action: a number if its name is one.
inline Json json_name(const std::string& name) {
  const Json number = parse_json(name);
  return number.is_number_integer() && number.dump() == name ? number : Json(name);
}

// For an MDP file, `states` and `actions` say what the answer's arrays are in the order of.
inline void add_state_names(Json& answer, const World& world) {
  if (!world.tiles().empty()) return;
  for (const std::string& name : world.states()) answer["states"].push_back(json_name(name));
  for (const std::string& name : world.actions()) answer["actions"].push_back(json_name(name));
}

inline Json json_paths(const std::vector<std::string>& paths) {
  Json names = Json::array();
  for (const std::string& path : paths) names.push_back(valid_text(path));
  return names;
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace tacit
