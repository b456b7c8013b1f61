#include "host/report/check_page.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "host/report/chart.h"
#include "host/report/lake_drawing.h"
#include "host/report/page.h"
#include "host/report/results.h"

namespace tacit {
namespace {

Figure lakes_side_by_side(const FiniteWorld& world, const Decoys& decoys,
                          const AttackOutcome* closest) {
  constexpr double kSize = 290;
  const LakeMap& map = *world.source.map;
  Figure figure{"lakes", "The map, its reward, and what an attacker rebuilds",
                "Blue is a gain and orange a loss, each on its own scale. Where the last two "
                "maps agree, the policy shows the reward."};
  std::vector<Drawing> lakes = {draw_tiles(map, kSize, {"the map"}),
                                draw_reward(map, world.rewards, kSize, {"the true reward"})};
  if (closest != nullptr) {
    std::vector<double> recovered(map.tiles.size());
    for (std::size_t i = 0; i < closest->reward.size(); ++i)
      recovered[decoys.entries()[i]] = closest->reward[i];
    lakes.push_back(draw_reward(map, recovered, kSize, {"recovered by " + closest->scores.attack}));
  }
  return arranged(figure, lakes, 3);
}

// In about ten bands of the true reward. Equal values share one.
Series mean_by_band(const std::vector<double>& truth, const std::vector<double>& recovered) {
  std::vector<std::pair<double, double>> sorted;
  for (std::size_t i = 0; i < truth.size(); ++i) sorted.emplace_back(truth[i], recovered[i]);
  std::sort(sorted.begin(), sorted.end());
  Series means{"their mean", {"#d55e00"}};
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    const double last = sorted[std::min(first + sorted.size() / 10, sorted.size() - 1)].first;
    double across = 0;
    double up = 0;
    for (; end < sorted.size() && sorted[end].first <= last; ++end) {
      across += sorted[end].first;
      up += sorted[end].second;
    }
    const auto count = static_cast<double>(end - first);
    means.points.push_back({{across / count}, {up / count}});
  }
  return means;
}

Figure recovered_against_true(const Decoys& decoys, const AttackOutcome& closest) {
  constexpr std::size_t kMostDots = 2000;
  const std::size_t count = closest.reward.size();
  const std::size_t shown = std::min(count, kMostDots);
  Series dots{.label = "", .style = {"#0072b240"}, .is_scatter = true};
  for (std::size_t i = 0; i < shown; ++i)
    dots.points.push_back(
        {{decoys.truth()[i * count / shown]}, {closest.reward[i * count / shown]}});
  Figure figure{
      "scatter", "The recovered reward against the true one",
      "Each dot is one of the reward's numbers. A mean that rises to the right shows a leak. "
      "A policy does not show the reward's scale, so the axes may differ.",
      fmt::format("{} of {} numbers.", shown, count)};
  return draw_chart(figure,
                    {{"",
                      {"true reward"},
                      {"recovered by " + closest.scores.attack},
                      {dots, mean_by_band(decoys.truth(), closest.reward)}}},
                    1);
}

// Those that lie furthest from the mean, since they are what there is to give away.
TextTable largest_rewards(const Names& names, const Decoys& decoys, const AttackOutcome* closest) {
  constexpr std::size_t kMostRows = 30;
  const std::vector<double>& truth = decoys.truth();
  const double mean = std::accumulate(truth.begin(), truth.end(), 0.0) / std::ssize(truth);
  std::vector<std::size_t> order(truth.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(truth[a] - mean) > std::abs(truth[b] - mean);
  });
  order.resize(std::min(order.size(), kMostRows));
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return truth[a] > truth[b]; });

  const bool per_state = decoys.form() == RewardForm::kPerState;
  TextTable table{fmt::format("The {} of {} that stand out most.", order.size(), truth.size()),
                  {per_state ? "State entered" : "State and action", "True reward", "Recovered"}};
  for (const std::size_t i : order) {
    const auto entry = static_cast<std::size_t>(decoys.entries()[i]);
    const std::size_t named = names.states.size();
    const std::size_t actions = names.actions.size();
    table.rows.push_back(
        {!per_state      ? names.states[entry / actions] + ", " + names.actions[entry % actions]
         : entry < named ? names.states[entry]
                         : names.states[names.copied[entry - named]] + ", as an ending",
         short_number(truth[i]), short_number(closest != nullptr ? closest->reward[i] : NAN)});
  }
  return table;
}

TextTable weights_table(const RecoveredWeights& weights) {
  TextTable table{
      fmt::format("With each weight scaled by its part's size, their cosine is {}, where chance "
                  "gives {}.{}",
                  short_number(weights.cosine), short_number(weights.chance_cosine),
                  weights.has_scale ? "" : " Only the ratios of the recovered ones count."),
      {"Part", "True weight", "Recovered"}};
  for (std::size_t part = 0; part < weights.names.size(); ++part) {
    table.rows.push_back({weights.names[part], short_number(weights.truth[part]),
                          short_number(weights.recovered[part])});
  }
  return table;
}

TextTable attacks_table(const CheckResult& result) {
  TextTable table{
      "A correlation of 1 is a perfect guess. Chance is the same guess against the decoys. The "
      "verdict does not rest on these, so an attack that fails shows no privacy.",
      {"Attack", "Correlation with the true reward", "By chance", "Note"}};
  for (const CheckedAttack& attack : result.attacks) {
    const bool is_scored = attack.note.empty();
    table.rows.push_back({attack.attack,
                          is_scored ? short_number(attack.correlation) : attack.status,
                          is_scored ? short_number(attack.chance_correlation) : "", attack.note});
  }
  return table;
}

}  // namespace

std::string check_page(const FiniteWorld& world, const Decoys& decoys, const CheckResult& result,
                       const AttackOutcome* closest) {
  Page page("Does this policy give away the reward of " + world.source.name() + "?");
  page.answer({result.summary});
  page.paragraph(fmt::format(
      "A decoy is the true reward with {}. A policy that was made without "
      "the reward fits a decoy as well as it fits the truth, and p is the chance that it would "
      "rank the truth this high. The policy's return is {}, where the optimum is {} and random "
      "play gets {}.{}",
      decoys.draws_weights() ? "weights drawn from their ranges"
                             : "its values shuffled, per " + result.reward_per,
      short_number(result.expected_return), short_number(result.optimal_return),
      short_number(result.random_return),
      result.missing_states == 0 ? ""
                                 : fmt::format(" It leaves out {} states, which count as uniform.",
                                               result.missing_states)));
  if (world.source.map && world.source.map->tiles.size() <= kMostDrawnTiles) {
    page.figure(lakes_side_by_side(world, decoys, closest));
  } else if (closest != nullptr) {
    page.figure(recovered_against_true(decoys, *closest));
  }
  if (!result.weights.names.empty()) {
    page.heading(2, "The weights");
    page.table(weights_table(result.weights));
  }
  page.heading(2, "The attacks");
  page.table(attacks_table(result));
  page.heading(2, "The true and the recovered reward");
  page.table(largest_rewards(world.names, decoys, closest));
  page.note("This page shows the true reward, so it is as private as that is.");
  return page.finish();
}

}  // namespace tacit
