// A user's own world, as CSV with a row per transition.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "envs/mdp.h"

namespace tacit {

// What files call a world's states and actions. An MDP may have more states than are named: those
// are the terminal copies of states that only some transitions end the episode in.
struct Names {
  std::vector<std::string> states, actions;
  std::vector<std::string> action_aliases = {};  // Read, and never written.
  std::vector<int> copied = {};                  // The state that each of those copies stands for.
};

struct MdpFile {
  std::string name;
  Mdp mdp;  // Its discount is not the file's to give, and is 0.
  Names names;
};

// Errors name `file`.
MdpFile parse_mdp(std::string_view text, const std::string& name, const std::string& file);

std::string format_mdp(const Mdp& mdp, const Names& names);

}  // namespace tacit
