// One step, with a card from a table. It pays the card times one number of the action, plus the
// other.
#include <tacit/environment.h>

struct Dealer {
  static constexpr int kObservations = 1, kActionSize = 2, kMaxSteps = 1;
  static constexpr float kActionLow[] = {-1, 10}, kActionHigh[] = {1, 30};
  static constexpr const char* kMeasures[] = {"card"};
  struct State {
    float card;
  };
  tacit::Table cards;
  float divisor = 1;

  TACIT_FN State reset(tacit::Random& random) const {
    return {cards.at(random.below(cards.rows()), 0)};
  }

  TACIT_FN tacit::Outcome step(State& state, const float* action, tacit::Random& /*random*/) const {
    return {.reward = (state.card * action[0] + action[1]) / divisor, .measures = {state.card}};
  }

  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.card; }
};
TACIT_ENVIRONMENT(Dealer, cards, divisor)
