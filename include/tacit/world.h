// A finite world, and the forms in which a policy for it can be given. States and actions are
// numbered in the order of World::states() and World::actions(), and tables are [state][action].
#pragma once

#include <memory>

#include "tacit/value.h"

namespace tacit {

// A row of an MDP file.
struct MdpTransition {
  int state = 0;
  int action = 0;
  int next_state = 0;
  double probability = 0;
  double reward = 0;
  bool terminal = false;
  std::vector<double> parts = {};  // What it pays of each of MdpArrays::parts.
};

// A state has only the actions that it has transitions for, and is terminal without any. A message
// counts the transitions from 1.
struct MdpArrays {
  int states = 0;
  int actions = 0;
  std::vector<MdpTransition> transitions = {};
  std::vector<double> start = {};  // A weight per state. Without any, episodes start in state 0.
  std::string name = "arrays";
  // The reward's named parts. Each needs a weight, which is the setting "weights.NAME".
  std::vector<std::string> parts = {};
};

// It never changes, so copies are cheap and threads may share one. Its `settings`, such as
// "discount", apply to every request on it, unless that request sets the same key. The
// setting "rename.OURS" names a column of its file, and of the policies that are given for it.
class World {
 public:
  static World from_map(const std::string& name_or_file, const Overrides& settings = {});
  // As in {"SFF", "FHG"}.
  static World from_tiles(const std::vector<std::string>& rows, const Overrides& settings = {});
  static World from_mdp(const std::string& file, const Overrides& settings = {});
  static World from_arrays(const MdpArrays& arrays, const Overrides& settings = {});

  std::string name() const;
  std::vector<std::string> states() const;
  std::vector<std::string> actions() const;
  std::vector<bool> terminal() const;
  std::vector<bool> available() const;     // Whether each state has each action.
  std::vector<std::string> tiles() const;  // A map's rows; none for an MDP.
  // What a sensitivity is a distance between. A map has one for entering each state. An MDP has the
  // expected one of each action that each state has.
  std::vector<double> rewards() const;

  struct Contents;
  const Contents& contents() const { return *contents_; }

 private:
  explicit World(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

// A file is CSV, or NumPy's if its name ends in .npy. To leave a state out of an array, give it the
// action -1 or a row of NaN.
struct PolicyFile {
  std::string path;
};
struct QValuesFile {
  std::string path;
};
struct LogitsFile {
  std::string path;
};
struct Actions {
  std::vector<int> per_state;
};
struct Probabilities {
  std::vector<double> table;
};
struct QValues {
  std::vector<double> table;
};
struct Logits {
  std::vector<double> table;
};
// What an agent was seen to do: CSV with a row per step, or a state and its action per step.
struct TrajectoriesFile {
  std::string path;
};
struct WatchedSteps {
  std::vector<int> states, actions;
};
using PolicyInput = std::variant<PolicyFile, QValuesFile, Actions, Probabilities, QValues,
                                 LogitsFile, Logits, TrajectoriesFile, WatchedSteps>;

}  // namespace tacit
