// A user's world with all that real data needs: an action of two numbers, a table and a view.
#pragma once

#include <string>

namespace tacit::test {

// Each episode has a row of the table, which says where to aim. The eavesdropper sees only how hard
// the puck was struck.
constexpr const char* kPuck = R"(#include <cmath>
#include <tacit/environment.h>
struct Puck {
  static constexpr int kObservations = 2, kActionSize = 2, kMaxSteps = 6, kViewed = 1;
  static constexpr float kActionLow[] = {-1, 10}, kActionHigh[] = {1, 30};
  static constexpr float kScales[] = {1, 20};
  static constexpr const char* kMeasures[] = {"outside", "aim"};
  struct State { int row; float force; };
  tacit::Table goals;
  float extra_force = 0;
  int column = 1;
  TACIT_FN State reset(tacit::Random& random) const { return {random.below(goals.rows()), 0}; }
  TACIT_FN tacit::Outcome step(State& state, const float* action, tacit::Random&) const {
    const bool is_inside = std::abs(action[0]) <= 1 && action[1] >= 10 && action[1] <= 30;
    state.force = action[1];
    const float aim = goals.at(state.row, 0), force = goals.at(state.row, column) + extra_force;
    return {.reward = -std::abs(action[0] - aim) - std::abs(action[1] - force) / 10,
            .measures = {is_inside ? 0.0F : 1.0F, aim / kMaxSteps}};
  }
  TACIT_FN void observe(const State& state, float* out) const {
    out[0] = goals.at(state.row, 0);
    out[1] = goals.at(state.row, 1);
  }
  TACIT_FN void view(const State& state, float* out) const { out[0] = state.force; }
};
TACIT_ENVIRONMENT(Puck, goals, extra_force, column)
)";

// The aim is -0.5 in rows 0 to 2, 0.5 in rows 3 to 5, and so on by turns.
inline std::string puck_goals(int rows) {
  std::string text = "aim,force\n";
  for (int row = 0; row < rows; ++row)
    text += (row / 3 % 2 == 0 ? "-0.5," : "0.5,") + std::to_string(14 + row % 5) + "\n";
  return text;
}

}  // namespace tacit::test
