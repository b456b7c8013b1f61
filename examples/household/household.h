// A week of a home with a battery, whose use of power is a recording.
//
// Each hour the agent chooses what the meter should read, and the battery makes up the difference
// as far as it can. The power company sees only the meter.
#include <algorithm>
#include <cmath>

#include <tacit/environment.h>

struct Household {
  static constexpr int kDays = 7;
  static constexpr int kObservations = 8, kActionSize = 1, kMaxSteps = 24 * kDays, kViewed = 1;
  static constexpr float kActionLow[] = {0}, kActionHigh[] = {4.8F};
  static constexpr const char* kMeasures[] = {"cost_per_day"};

  struct State {
    int hours;      // Since the week began.
    int first_day;  // A row of `load`.
    int guide_day;  // A row of `guide`.
    float charge;   // In kWh, as are the loads and the meter.
    float meter;    // Over the last hour.
    // Random numbers for the agent: two for the hour, and one for the day. With them its net can
    // make quiet nights and sudden peaks, which one Gaussian of a fixed width cannot.
    float dice[3];
  };

  tacit::Table load;  // A row for each day, and a column for each hour.
  float capacity = 13.5F;
  float power = 5;
  float night_price = 0.12F, day_price = 0.25F, peak_price = 0.5F;
  // A baseline that does not learn: the meter copies random days of `guide`, and not the action.
  bool follows_guide = false;
  tacit::Table guide;

  TACIT_FN State reset(tacit::Random& random) const {
    State state{0, random.below(load.rows() - kDays + 1), 0, capacity / 2, 0, {}};
    begin_hour(state, random);
    return state;
  }

  TACIT_FN tacit::Outcome step(State& state, const float* action, tacit::Random& random) const {
    const int hour = state.hours % 24;
    // Most readings are small and a few are large, so the action is their logarithm.
    const float wanted =
        follows_guide ? guide.at(state.guide_day, hour) : 0.05F * std::expm1(action[0]);
    const float stored = std::clamp(wanted - used(state), -std::min(power, state.charge),
                                    std::min(power, capacity - state.charge));
    state.charge = std::clamp(state.charge + stored, 0.0F, capacity);
    state.meter = std::round(1000 * (used(state) + stored)) / 1000;  // Meters count whole Wh.
    const float cost = price(hour) * state.meter;
    ++state.hours;
    begin_hour(state, random);
    // What is missing from the battery at the end of the week has yet to be bought.
    const float owed = state.hours == kMaxSteps ? night_price * (capacity / 2 - state.charge) : 0;
    return {.reward = -cost, .measures = {(cost + owed) / kDays}};
  }

  TACIT_FN void observe(const State& state, float* out) const {
    const float angle = static_cast<float>(state.hours % 24) * 6.2831853F / 24;
    out[0] = std::sin(angle);
    out[1] = std::cos(angle);
    out[2] = price(state.hours % 24);
    out[3] = used(state);
    out[4] = state.charge;
    for (int i = 0; i < 3; ++i) out[5 + i] = state.dice[i];
  }

  TACIT_FN void view(const State& state, float* out) const { out[0] = state.meter; }

  TACIT_FN void begin_hour(State& state, tacit::Random& random) const {
    state.dice[0] = random.normal();
    state.dice[1] = random.normal();
    if (state.hours % 24 != 0) return;
    state.dice[2] = random.normal();
    state.guide_day = random.below(guide.rows());
  }

  // The agent also observes the state after the last hour, so the week wraps round.
  TACIT_FN float used(const State& state) const {
    return load.at(state.first_day + state.hours / 24 % kDays, state.hours % 24);
  }

  TACIT_FN float price(int hour) const {
    if (hour >= 22 || hour < 7) return night_price;
    return hour >= 14 && hour < 20 ? peak_price : day_price;
  }
};
TACIT_ENVIRONMENT(Household, load, capacity, power, night_price, day_price, peak_price,
                  follows_guide, guide)
