// The eavesdropper's judge, and its parts.
#include "host/eavesdrop/judge.h"

#include <set>

#include "host/data/traces/lengths.h"
#include "host/data/traces/pieces.h"
#include "privacy/auc.h"
#include "privacy/boosted_trees.h"
#include "privacy/rank_regression.h"
#include "privacy/score_blend.h"
#include "privacy/series_summary.h"
#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// Episode i has length(i) steps, and value(i, step) for each variable.
template <class Length, class Value>
Trajectories made_file(int episodes, int variables, Length length, Value value) {
  Trajectories file;
  for (int i = 0; i < variables; ++i) file.variables.push_back(std::to_string(i));
  for (int episode = 0; episode < episodes; ++episode) {
    std::vector<double> states;
    for (int i = 0; i < length(episode) * variables; ++i)
      states.push_back(value(episode, i / variables));
    file.add_episode(std::to_string(episode), states);
  }
  return file;
}

auto always(int steps) {
  return [=](int /*episode*/) { return steps; };
}

Judgement judged(const Comparison& comparison, int length = kWholeEpisodes) {
  return Judge(comparison, 0, *make_cpu_backend(), {}).judge(length);
}

// Days of 24 hours with a spike in one hour of eight: three a day, or that many in the mean.
Trajectories spiky_days(bool has_exactly_three, std::mt19937& random) {
  int left = 0;
  return made_file(120, 1, always(24), [&](int /*day*/, int hour) {
    if (hour == 0) left = 3;
    const bool spikes =
        has_exactly_three ? static_cast<int>(random() % (24 - hour)) < left : random() % 8 == 0;
    left -= spikes ? 1 : 0;
    return (spikes ? 5 : 0) + 0.3 * gaussian(random);
  });
}

// Two years of one meter, whose load follows the seasons and peaks at this hour.
Trajectories seasonal_meter(int peak_hour, double base_load, std::mt19937& random) {
  return made_file(1, 1, always(12 * 240), [&](int /*episode*/, int step) {
    const double season = 1 + 0.6 * std::sin(step * 2 * std::numbers::pi / (12 * 120));
    return base_load + season * std::exp(0.5 * gaussian(random)) *
                           (step % 12 == peak_hour ? 5 : 1) * static_cast<double>(random() % 2);
  });
}

}  // namespace

TEST_CASE("the judge sees what only a whole day shows, and names the classifier") {
  std::mt19937 random(1);
  const Comparison comparison{{spiky_days(true, random), spiky_days(false, random)}};
  const Judge judge(comparison, 0, *make_cpu_backend(), {});
  const Judgement days = judge.judge(kWholeEpisodes);
  // A quarter of the second file's days have three spikes too, so the best is 0.88.
  CHECK((days.auc.value > 0.8 && days.auc.value < 0.93));
  CHECK(days.classifier == "boosted trees");
  CHECK(days.auc.windows == std::array<std::size_t, 2>{120, 120});
  CHECK(judge.judge(1).auc.value < 0.55);
  CHECK(judge.judge(judge.longest_window()).auc.value > 0.78);
}

TEST_CASE("seasons do not blind the judge to a meter's habits or to its base load") {
  std::mt19937 random(2);
  const auto judged_against = [&](int peak_hour, double base_load) {
    Comparison comparison{
        {seasonal_meter(3, 0, random), seasonal_meter(peak_hour, base_load, random)}};
    form_independent_units(comparison, 12);
    return judged(comparison).auc;
  };
  const Auc other_base = judged_against(3, 0.05);
  CHECK((other_base.value > 0.97 && other_base.low > 0.5));
  CHECK(judged_against(8, 0).value > 0.8);
  CHECK(judged_against(3, 0).low < 0.5);
}

TEST_CASE("gaps in one file do not tell it from another") {
  std::mt19937 random(3);
  const auto noise = [&](int /*episode*/, int /*step*/) { return gaussian(random); };
  Comparison comparison{{made_file(80, 1, always(25), noise), made_file(80, 1, always(25), noise)}};
  for (Trajectories::Episode& episode : comparison.files[1].episodes)
    std::erase_if(episode.transitions, [&](std::size_t /*row*/) { return random() % 3 == 0; });
  equalise_lengths(comparison);
  CHECK(judged(comparison).auc.value < 0.6);
}

TEST_CASE("the judge takes many variables, in episodes of any length") {
  std::mt19937 random(4);
  const auto file = [&](double level) {
    return made_file(
        32, 200, [](int episode) { return 2 + episode % 5; },
        [&](int /*episode*/, int /*step*/) { return level + gaussian(random); });
  };
  CHECK(judged({{file(0), file(0.3)}}).auc.value > 0.9);
  Comparison in_one_variable{{file(0), file(0)}};
  for (std::size_t row = 0; row < in_one_variable.files[1].times.size(); ++row)
    in_one_variable.files[1].observations[200 * row + 77] += 4;
  CHECK(judged(in_one_variable).auc.value > 0.9);
}

TEST_CASE("the eavesdropper's answer is the same on any number of threads") {
  std::mt19937 random(5);
  std::array<EpisodeArrays, 2> sides;
  for (EpisodeArrays& side : sides) {
    side.variables = {"x"};
    for (int episode = 0; episode < 20; ++episode) {
      for (double& value : side.episodes.emplace_back(12)) value = gaussian(random);
    }
  }
  const auto areas = [&](int threads, int seed) {
    const EavesdropResult result =
        eavesdrop({sides[0], sides[1], seed}, {.backend = BackendChoice::kCpu, .threads = threads});
    CHECK(!result.classifier.empty());
    std::vector<double> all = {result.auc.value};
    for (const auto& [length, auc] : result.windows) all.push_back(auc.value);
    return all;
  };
  CHECK(areas(1, 0) == areas(3, 0));
  CHECK(areas(1, 0) != areas(1, 1));
}

TEST_CASE("no fold has a part in training or choosing its own classifier") {
  const auto flat = [](int /*episode*/, int /*step*/) { return 0.0; };
  for (const int episodes : {3, 4, 9}) {
    const Comparison comparison{
        {made_file(episodes, 1, always(2), flat), made_file(12, 1, always(2), flat)}};
    const Deal folds = deal_apart(comparison, {1, 2});
    std::map<std::string, std::set<std::size_t>> folds_by_name;
    for (std::size_t i = 0; i < folds.size(); ++i) {
      CHECK(folds[i].chooser != i);
      for (const std::size_t scored : {i, folds[i].chooser}) {
        const std::vector<std::size_t>& teachers = folds[scored].teachers;
        CHECK(std::count(teachers.begin(), teachers.end(), i) == 0);
      }
      for (const std::vector<Unit>& units : folds[i].units) {
        CHECK(!units.empty());
        for (const Unit& unit : units) folds_by_name[unit.front()->name].insert(i);
      }
    }
    CHECK(folds_by_name.size() == 12);
    for (const auto& [name, own] : folds_by_name) CHECK(own.size() == 1);
  }
}

TEST_CASE("a spread of windows does not keep to one hour") {
  const Trajectories file =
      made_file(100, 1, always(11), [](int /*episode*/, int /*step*/) { return 0.0; });
  const std::vector<Unit> units = units_of(file);
  std::set<std::uint32_t> hours;
  for (const Window& window : windows_of(units, 1, 100)) hours.insert(window.first);
  CHECK(hours.size() == 10);
  CHECK(windows_of(units, 3, SIZE_MAX).size() == 300);
  CHECK(windows_of(units, kWholeEpisodes, 7).at(6).length == 10);
}

TEST_CASE("trees find a sign in a pair of features, and the regression a faint one in many") {
  constexpr std::size_t kFeatures = 12;
  std::mt19937 random(6);
  // The AUCs of the trees and of the regression, on fresh examples.
  const auto areas = [&](const auto& mark) {
    const auto draw = [&] {
      std::array<std::vector<double>, 2> classes;
      for (int i = 0; i < 900; ++i) {
        std::vector<double> example(kFeatures);
        for (double& value : example) value = gaussian(random);
        const int side = i % 3 == 0 ? 1 : 0;
        mark(example, side);
        for (const double value : example) classes[side].push_back(std::exp(5 * value));
      }
      return classes;
    };
    const BinnedExamples examples(draw(), kFeatures);
    const BoostedTrees trees(examples, 100, {});
    const RankRegression regression(examples);
    const auto fresh = draw();
    RivalScores scores(2);
    std::vector<std::uint8_t> placed;
    for (const int side : {0, 1}) {
      for (std::size_t i = 0; i < fresh[side].size(); i += kFeatures) {
        examples.place(std::span(fresh[side]).subspan(i, kFeatures), placed);
        scores[0][side].push_back(static_cast<float>(trees.score(placed)));
        scores[1][side].push_back(static_cast<float>(regression.score(placed)));
      }
    }
    return std::pair(plain_auc(scores[0]), plain_auc(scores[1]));
  };
  const auto paired = areas([](std::vector<double>& example, int side) {
    example[1] = std::copysign(example[1], side == 1 ? example[0] : -example[0]);
  });
  CHECK((paired.first > 0.97 && paired.second < 0.6));
  const auto faint = areas([](std::vector<double>& example, int side) {
    for (double& value : example) value += 0.3 * side;
  });
  // The best is 0.769.
  CHECK((faint.second > 0.72 && faint.second > faint.first));
}

TEST_CASE("a summary without the level is the same at any level") {
  const auto summary_at = [](double level, bool shows_level) {
    const Readings series{{level + 0.1, level + 0.7, level - 0.3},
                          {level + 0.7, level - 0.3, level + 1.1},
                          {0.1, 0.4, 0.9}};
    std::vector<double> summary;
    summarise_series(series, 6, shows_level, summary);
    return summary;
  };
  CHECK(summary_at(0, false) == summary_at(1000, false));
  CHECK(summary_at(0, true) != summary_at(1000, true));
}

TEST_CASE("folds are compared within themselves, so their scores need no common scale") {
  const std::vector<Samples> folds = {{EpisodeScores{{0}, {2}}, EpisodeScores{{1}, {3}}},
                                      {EpisodeScores{{10}, {11}}, EpisodeScores{{12}, {13}}}};
  CHECK(cross_validated_auc(folds, 1).value == doctest::Approx((0.75 + 1) / 2));
}
