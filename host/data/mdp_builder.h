// Checks a user's transitions, from a file or from arrays, and makes an MDP of them.
#pragma once

#include <string>
#include <vector>

#include "envs/finite/mdp.h"
#include "host/data/table/origin.h"

namespace tacit {

// What files call a world's states and actions. An MDP may have more states than are named: those
// are the terminal copies of states that only some transitions end the episode in.
struct Names {
  std::vector<std::string> states, actions;
  std::vector<std::string> action_aliases = {};  // Read, and never written.
  std::vector<int> copied = {};                  // The state that each of those copies stands for.
  std::vector<std::string> parts = {};           // Of the reward.

  // The named state that a state of the MDP stands for.
  int named_state(int state) const {
    return state < std::ssize(states) ? state : copied[state - states.size()];
  }
};

struct MdpLine {
  int state, action;
  Successor outcome;
  bool ends;
  double start;  // NaN where none is given.
  std::size_t line;
  std::vector<double> parts = {};  // What it pays of each named part of the reward.
};

struct MdpFile {
  std::string name;
  // Its discount is not the file's to give, and is 0. Its reward lacks the named parts.
  Mdp mdp;
  Names names;
  std::vector<std::vector<double>> parts = {};  // Each has a number per outcome of the MDP.
  // Where no start is given: the rows of states that are terminal only since they do not come
  // first.
  std::vector<MdpLine> unused_lines = {};
  std::vector<bool> has_rows = {};  // Per named state and action, even if the state is terminal.
  std::vector<std::string> warnings = {};  // On how its file was read.

  // A terminal state's action is never taken, but a policy's file should not name one that the
  // user's state lacks. This is `action`, or else the first by name that the state has rows for.
  int written_action(int state, int action) const;
  // The transitions again, as a file would list them: a terminal copy is the state that it copies.
  std::vector<MdpLine> lines() const;
  // With each part added, times its weight.
  Mdp weighted(std::span<const double> weights) const;
};

// `start` has a weight per state.
MdpFile build_mdp(const std::string& name, std::vector<MdpLine> lines, Names names,
                  std::vector<double> start, const Origin& origin, bool scales_start = true);

}  // namespace tacit
