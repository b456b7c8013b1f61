// A week of a home with a battery, whose use of power is a recording.
//
// Each hour the agent chooses what the meter should read, and the battery makes up the difference
// as far as it can. The power company sees only the meter.
#include <algorithm>
#include <cmath>

#include <tacit/environment.h>

struct Household {
  static constexpr int kDays = 7;
  static constexpr int kObservations = 5, kActionSize = 1, kMaxSteps = 24 * kDays, kViewed = 1;
  static constexpr float kActionLow[] = {0}, kActionHigh[] = {4.8F};
  static constexpr const char* kMeasures[] = {"cost_per_day"};

  struct State {
    int day, hour;  // The day is a row of `load`.
    int guide_day;  // A row of `guide`.
    float charge;   // In kWh, as are the loads and the meter.
    float meter;    // Over the last hour.
    int hours_left;
  };

  tacit::Table load;  // A row for each day, and a column for each hour.
  float capacity = 13.5F;
  float power = 5;
  float night_price = 0.12F, day_price = 0.25F, peak_price = 0.5F;
  // A baseline that does not learn: the meter copies random days of `guide`, and not the action.
  bool follows_guide = false;
  tacit::Table guide;

  TACIT_FN State reset(tacit::Random& random) const {
    const int day = random.below(load.rows() - kDays + 1);
    return {day, 0, random.below(guide.rows()), capacity / 2, 0, kMaxSteps};
  }

  TACIT_FN tacit::Outcome step(State& state, const float* action, tacit::Random& random) const {
    // Most readings are small and a few are large, so the action is their logarithm.
    const float wanted =
        follows_guide ? guide.at(state.guide_day, state.hour) : 0.05F * std::expm1(action[0]);
    const float used = load.at(state.day, state.hour);
    const float stored = std::clamp(wanted - used, -std::min(power, state.charge),
                                    std::min(power, capacity - state.charge));
    state.charge = std::clamp(state.charge + stored, 0.0F, capacity);
    state.meter = used + stored;
    const float cost = price(state.hour) * state.meter;
    state.hour = (state.hour + 1) % 24;
    if (--state.hours_left > 0 && state.hour == 0) {
      ++state.day;
      state.guide_day = random.below(guide.rows());
    }
    // What is missing from the battery at the end of the week has yet to be bought.
    const float owed = state.hours_left == 0 ? night_price * (capacity / 2 - state.charge) : 0;
    return {.reward = -cost, .measures = {(cost + owed) / kDays}};
  }

  TACIT_FN void observe(const State& state, float* out) const {
    const float angle = static_cast<float>(state.hour) * 6.2831853F / 24;
    out[0] = std::sin(angle);
    out[1] = std::cos(angle);
    out[2] = price(state.hour);
    out[3] = load.at(state.day, state.hour);
    out[4] = state.charge;
  }

  TACIT_FN void view(const State& state, float* out) const { out[0] = state.meter; }

  TACIT_FN float price(int hour) const {
    if (hour >= 22 || hour < 7) return night_price;
    return hour >= 14 && hour < 20 ? peak_price : day_price;
  }
};
TACIT_ENVIRONMENT(Household, load, capacity, power, night_price, day_price, peak_price,
                  follows_guide, guide)
