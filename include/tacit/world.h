// A finite world, and the forms in which a policy for it can be given. States and actions are
// numbered in the order of World::states() and World::actions(), and tables are [state][action].
#pragma once

#include <memory>

#include "tacit/input_table.h"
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
  // Without any, states and actions are named by their numbers.
  std::vector<std::string> state_names = {}, action_names = {};
};

// It never changes, so copies are cheap and threads may share one. Its `settings`, such as
// "discount", apply to every request on it, unless that request sets the same key. The
// setting "rename.OURS" names a column of its file, and of the policies that are given for it.
class World {
 public:
  // `encoding` is as in Context.
  static World from_map(const std::string& name_or_file, const Overrides& settings = {},
                        const std::string& encoding = {});
  // As in {"SFF", "FHG"}.
  static World from_tiles(const std::vector<std::string>& rows, const Overrides& settings = {},
                          const std::string& name = "tiles");
  static World from_mdp(const std::string& file, const Overrides& settings = {},
                        const std::string& encoding = {});
  // With the columns of an MDP file. The world takes the table's name.
  static World from_table(const InputTable& table, const Overrides& settings = {});
  static World from_arrays(const MdpArrays& arrays, const Overrides& settings = {});

  std::string name() const;
  std::string summary() const;  // How many states, actions and endings it has, in words.
  std::vector<std::string> states() const;
  std::vector<std::string> actions() const;
  std::vector<bool> terminal() const;
  std::vector<bool> available() const;     // Whether each state has each action.
  std::vector<std::string> tiles() const;  // A map's rows; none for an MDP.
  // What a sensitivity is a distance between. A map has one for entering each state. An MDP has the
  // expected one of each action that each state has.
  std::vector<double> rewards() const;
  // The expected reward of each state and action, in any world. It is 0 for an action that a state
  // lacks.
  std::vector<double> action_rewards() const;
  double discount() const;
  Overrides settings() const;  // Those that were set.
  // With settings(), from_arrays makes the same dynamics and rewards of them.
  MdpArrays arrays() const;

  // The same world with other rewards, in the form of rewards(). They have no named parts.
  World with_rewards(const std::vector<double>& rewards) const;
  // An earlier MDP file of tacit's is replaced, and any other file is refused.
  void write_mdp(const std::string& file) const;

  struct Contents;
  explicit World(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
  const Contents& contents() const { return *contents_; }

 private:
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
// In place of any of the files above, with the same columns.
struct PolicyTable {
  enum class Kind { kPolicy, kLogits, kQValues, kTrajectories };
  InputTable contents;
  Kind kind = Kind::kPolicy;
};
using PolicyInput = std::variant<PolicyFile, QValuesFile, Actions, Probabilities, QValues,
                                 LogitsFile, Logits, TrajectoriesFile, WatchedSteps, PolicyTable>;

}  // namespace tacit
