#include "privacy/detection.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "core/stop_scope.h"

namespace tacit {
namespace {

// Evidence that settles the matter: one of the two could not have made this move.
constexpr double kProof = 1e7;

class Walker {
 public:
  Walker(const Mdp& mdp, const NextStateLaw& walked, const NextStateLaw& own,
         const NextStateLaw& reference)
      : moves_(mdp.states()) {
    for (int state = 0; state < mdp.states(); ++state) {
      if (mdp.start()[state] > 0) append(starts_, {state, mdp.start()[state]}, 0);
      for (const NextState& next : walked[state]) {
        const double ratio = probability_of_next(own[state], next.state) /
                             probability_of_next(reference[state], next.state);
        append(moves_[state], next, std::clamp(std::log(ratio), -kProof, kProof));
      }
    }
  }

  // The logarithm of the ratio, as [length][trace]. A little noise breaks ties at random.
  std::vector<std::vector<double>> evidence(std::span<const int> steps, std::uint32_t batch) const {
    std::vector<std::vector<double>> all(steps.size());
    for (int trace = 0; trace < kDetectionTraces; ++trace) {
      stop_if_requested();
      const Stream stream{{batch, 0}, Purpose::kEvaluationStep, trace};
      const auto first = stream.draw(0);
      int state = pick(starts_, first.x).state;
      double total = 0;
      int step = 0;
      for (std::size_t length = 0; length < steps.size(); ++length) {
        while (step < steps[length] && std::abs(total) < kProof / 2) {
          const auto draw = stream.draw(++step);
          if (moves_[state].empty()) state = pick(starts_, draw.x).state;
          const Move& move = pick(moves_[state], draw.y);
          total += move.evidence;
          state = move.state;
        }
        all[length].push_back(total + 1e-5 * 0x1p-32 * first.y);
      }
    }
    return all;
  }

 private:
  struct Move {
    int state;
    double cumulative, evidence;
  };

  static void append(std::vector<Move>& moves, const NextState& next, double evidence) {
    moves.push_back(
        {next.state, next.probability + (moves.empty() ? 0 : moves.back().cumulative), evidence});
  }

  static const Move& pick(const std::vector<Move>& moves, std::uint32_t word) {
    return *std::partition_point(moves.begin(), moves.end() - 1, [&](const Move& move) {
      return move.cumulative <= 0x1p-32 * word;
    });
  }

  std::vector<std::vector<Move>> moves_;
  std::vector<Move> starts_;
};

}  // namespace

std::vector<Detection> detection_rates(const Mdp& mdp, const NextStateLaw& own,
                                       const NextStateLaw& reference, std::span<const int> steps) {
  const Walker usual(mdp, reference, own, reference);
  std::vector<std::vector<double>> fitted = usual.evidence(steps, 0);
  const std::vector<std::vector<double>> innocent = usual.evidence(steps, 1);
  const std::vector<std::vector<double>> watched =
      Walker(mdp, own, own, reference).evidence(steps, 2);
  std::vector<Detection> rates;
  for (std::size_t length = 0; length < steps.size(); ++length) {
    const auto threshold =
        fitted[length].end() - 1 - std::lround(kFalseAlarmLevel * kDetectionTraces);
    std::nth_element(fitted[length].begin(), threshold, fitted[length].end());
    const auto alarms = [&](const std::vector<double>& totals) {
      const auto count = std::count_if(totals.begin(), totals.end(),
                                       [&](double total) { return total > *threshold; });
      return static_cast<double>(count) / kDetectionTraces;
    };
    rates.push_back({steps[length], alarms(watched[length]), alarms(innocent[length])});
  }
  return rates;
}

}  // namespace tacit
