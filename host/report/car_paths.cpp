// Draws the car as its stored nets drive it.
#include <algorithm>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/report/identity_ends.h"
#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/studies/identity/agents.h"
#include "host/sweep/results/weight_store.h"
#include "kernels/launch/backend.h"

namespace tacit {
namespace {

constexpr int kDrawnSteps = 40;

class CarReplay {
 public:
  CarReplay(const Results& results, std::uint32_t row_of_a)
      : results_(results),
        store_(results.folder),
        settings_(results.settings_of(row_of_a)),
        seed_(static_cast<std::int64_t>(results.rows.number(row_of_a, "seed"))),
        training_of_a_(reference_training(settings_, seed_)),
        of_a_(parameters_of(row_of_a)) {}

  // Every agent gets the same start and the same noise.
  std::vector<Series::Point> path_of(std::uint32_t row) const {
    const Frame& frame = results_.rows;
    const Hider hider{frame.text(row, "agent"), frame.text(row, "penalty"),
                      frame.number(row, "lambda")};
    CarRollout::Settings games =
        evaluation(settings_, hider.penalty.empty() ? training_of_a_
                                                    : hider_training(settings_, hider, seed_));
    games.key = training_of_a_.agent.key;
    games.games = games.traced_games = 1;
    games.steps = std::min(games.steps, kDrawnSteps);
    games.discriminator = {};
    const std::vector<float> own = parameters_of(row);
    CarRollout::Task task{games, {own}};
    if (!hider.penalty.empty()) task.reference = {of_a_};
    const auto played = make_cpu_backend()->run<CarRollout>({task});
    std::vector<Series::Point> path;
    for (const PaperCar::State& state : played.front().traces)
      path.push_back({{static_cast<double>(path.size())}, {state.position}});
    return path;
  }

 private:
  // The reverse of add_net.
  std::vector<float> parameters_of(std::uint32_t row) const {
    const Json record = results_.record_of(row);
    const std::string label = to_text(record.value("weights", Json()));
    if (!store_.contains(label)) throw InputError(results_.folder, "a run's weights are missing");
    const std::vector<Tensor> tensors =
        store_.read(label, to_text(record.value(kWeightsChecksum, Json())));
    const Mlp& net = training_of_a_.agent.net;
    std::vector<float> parameters(net.parameters);
    for (int index = 0; index < net.depth; ++index) {
      const Layer& layer = net.layers[index];
      const std::size_t first = 2 * index;
      if (first + 1 >= tensors.size() ||
          tensors[first].shape != std::vector{layer.outputs, layer.inputs} ||
          tensors[first + 1].shape != std::vector{layer.outputs})
        throw InputError(results_.folder, "the weights of " + label + " do not fit its net");
      for (int to = 0; to < layer.outputs; ++to) {
        parameters[layer.biases + to] = tensors[first + 1].values[to];
        for (int from = 0; from < layer.inputs; ++from)
          parameters[net.weight_index(index, from, to)] =
              tensors[first].values[to * layer.inputs + from];
      }
    }
    return parameters;
  }

  const Results& results_;
  WeightStore store_;
  Settings settings_;
  std::int64_t seed_;
  CarTraining training_of_a_;
  std::vector<float> of_a_;
};

Figure paths_figure(const Results& results, const DrawnRuns& runs) {
  const Frame& frame = results.rows;
  const CarReplay replay(results, runs.of_a);
  const Series of_a{.label = "the ordinary driver, a",
                    .style = {"#b0b0b0"},
                    .points = replay.path_of(runs.of_a),
                    .path_width = 5};
  std::vector<Panel> panels;
  for (const auto& [title, row] : runs.hiders) {
    panels.push_back({title,
                      {"step"},
                      {"place in the valley"},
                      {level_of("the walls", car::kHalfWidth),
                       level_of("", -car::kHalfWidth),
                       of_a,
                       {.label = "agent " + frame.text(row, "agent"),
                        .style = {"#d55e00"},
                        .points = replay.path_of(row),
                        .path_width = 1.6}}});
  }
  return drawn(
      {"paths", "How the car drives",
       fmt::format("The start of one game, for seed {}. Both drivers get the same start and "
                   "the same bumps, so where their paths part, they drive differently.",
                   frame.text(runs.of_a, "seed"))},
      results, runs.rows(), panels, {2, false});
}

}  // namespace

std::optional<Figure> car_paths(const Results& results) {
  const std::optional<DrawnRuns> runs = runs_to_draw(results, "kl_exact");
  if (!runs) return {};
  const Settings settings = results.settings_of(runs->of_a);
  if (!settings.flag("results.weights") || reference_kind(settings) != PolicyKind::kNet) return {};
  try {
    return paths_figure(results, *runs);
  } catch (const InputError& error) {
    notify(results.context,
           fmt::format("Warning: the car's paths are not drawn. {}", error.what()));
    return {};
  }
}

}  // namespace tacit
