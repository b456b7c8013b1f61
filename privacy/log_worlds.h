// Worlds that could have given a log's noisy counts. Their spread shows what the counts leave open.
#pragma once

#include <span>

#include "privacy/noisy_log.h"

namespace tacit {

// A row is a state and an action of the NoisyLog, counting actions fastest.
class LogWorld {
 public:
  enum class Mood {
    // An unnamed state is mostly worth what their pool is, and a reward off the grid lies near it.
    kPlain,
    // An unnamed state may be worth anything, and a reward off the grid may be of any size.
    kWary,
  };

  LogWorld(const NoisyLog& log, double discount, Mood mood, int seed);

  // Per state. `rows` has the row that each state takes, or kAsLogged.
  static constexpr int kAsLogged = -1;
  std::vector<double> values(std::span<const int> rows) const;
  // Per state: the discounted visits that it gets, where users start by these shares.
  std::vector<double> visits(std::span<const int> rows, std::span<const double> starts) const;
  // Per row: one step of look-ahead.
  std::vector<double> action_values(std::vector<double> values) const;
  // How often its state's users took this row.
  double logged_share(int row) const { return shares_[row]; }
  double users_in(int state) const { return users_[state]; }

 private:
  friend class WorldDrawer;

  struct Move {
    int next;
    float probability;
  };

  std::span<const Move> moves_of(int row) const {
    return {moves_.data() + move_starts_[row], moves_.data() + move_starts_[row + 1]};
  }

  // Solves for the values, or with `starts` for the visits, whose matrix is the transpose.
  std::vector<double> solve(std::span<const int> rows, std::span<const double> starts) const;

  double discount_;
  int states_ = 0;
  std::vector<int> row_starts_{0};  // Per state.
  std::vector<int> move_starts_{0};
  std::vector<Move> moves_;
  std::vector<float> rewards_, shares_;
  std::vector<double> users_;  // Per state.
  // A move may also lead to a sample of states. The samples are numbered after the states.
  static constexpr int kSampleSize = 4;
  std::vector<int> samples_;
};

// Per state, under the logged behaviour.
std::vector<double> logged_values(const NoisyLog& log, double discount);

// A count off the grid is taken for noise below so many deviations.
double clear_deviations(const NoisyLog& log);

}  // namespace tacit
