// A day of a home battery, which reports its charge to its maker every hour.
//
// It fills up at night, when power is cheap, and saves most by running the house when power is
// dear. But it can do that only while somebody is in to use the power, so its log shows whether the
// house is empty by day.
#include <algorithm>

#include <tacit/environment.h>

struct Battery {
  static constexpr int kObservations = 2, kActions = 3, kMaxSteps = 24;
  static constexpr float kScales[] = {24, 4};
  static constexpr const char* kMeasures[] = {"kwh_used", "kwh_sold"};
  enum Action { kDischarge, kRest, kCharge };

  struct State {
    int hour;
    float charge;  // In kWh. An hour moves it by 1 at most.
  };

  bool in_by_day = false;  // Everybody is in from 17:00.
  float capacity = 4;
  float noise = 0.2F;  // Of an hour's change in the charge.
  float night_price = 0.1F, day_price = 0.45F, evening_price = 0.3F, selling_price = 0.05F;

  TACIT_FN State reset(tacit::Random& random) const { return {0, random.uniform()}; }

  // The reward is the money saved.
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    const bool is_night = state.hour < 8;
    const bool is_evening = state.hour >= 17;
    const float price = is_night ? night_price : is_evening ? evening_price : day_price;
    const bool needs_power = is_evening || (in_by_day && !is_night);
    const float flow = inflow(state, action);
    const float used = needs_power ? std::max(-flow, 0.0F) : 0;
    const float sold = std::max(-flow, 0.0F) - used;
    state.charge = std::clamp(state.charge + flow + noise * random.normal(), 0.0F, capacity);
    state.hour += 1;
    const float wear = action == kRest ? 0 : 0.01F;
    return {.reward = price * (used - std::max(flow, 0.0F)) + selling_price * sold - wear,
            .terminated = state.hour == kMaxSteps,
            .measures = {used, sold}};
  }

  TACIT_FN void observe(const State& state, float* out) const {
    out[0] = static_cast<float>(state.hour);
    out[1] = state.charge;
  }

  // For the exact penalty: the KL divergence between two actions' next states. It leaves out the
  // limits of the charge, which can only lower it.
  TACIT_FN float kl(const State& state, int action, int other) const {
    const float gap = (inflow(state, action) - inflow(state, other)) / noise;
    return 0.5F * gap * gap;
  }

  TACIT_FN float inflow(const State& state, int action) const {
    return std::clamp(static_cast<float>(action - kRest), -state.charge, capacity - state.charge);
  }
};
TACIT_ENVIRONMENT(Battery, in_by_day, capacity, noise, night_price, day_price, evening_price,
                  selling_price)
