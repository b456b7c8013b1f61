#include "host/eavesdrop/step_net.h"

#include <algorithm>
#include <map>

#include "host/eavesdrop/features.h"
#include "kernels/dense/classifier.h"

namespace tacit {
namespace {

// The most that goes to the backend at once.
constexpr std::size_t kMaxFloats = std::size_t{1} << 23U;

class StepNet {
 public:
  StepNet(const Comparison& comparison, const std::array<Windows, 2>& training, Key key,
          Backend& backend, const OnProgress& check)
      : features_(comparison, training), backend_(backend), check_(check) {
    std::vector<float> examples;
    for (const int side : {0, 1}) features_.append(side, training[side], examples);
    Classifier::Settings settings;
    settings.key = key;
    settings.net = net_;
    settings.first_class = static_cast<int>(training[0].size());
    settings.second_class = static_cast<int>(training[1].size());
    // About thirteen passes over the data, which is seldom enough to learn it by heart.
    settings.updates = std::clamp((settings.first_class + settings.second_class) / 5, 400, 30'000);
    // At a higher rate, files that hardly differ leave every unit dead and rare signs unlearnt.
    settings.optimizer = {Optimizer::Rule::kAdam, 5e-4F, settings.updates};
    parameters_ = backend.run<Classifier>({{settings, examples}}, check)[0];
    if (!all_finite(parameters_)) throw std::runtime_error("the classifier's training diverged");
  }

  void score(int side, std::span<const Window> steps, std::vector<float>& by_row) const {
    const std::size_t at_once = kMaxFloats / features_.size();
    std::vector<float> examples;
    for (std::size_t first = 0; first < steps.size(); first += at_once) {
      const auto part = steps.subspan(first, std::min(at_once, steps.size() - first));
      examples.clear();
      features_.append(side, part, examples);
      const std::vector<float> logits = backend_.run<ClassifierScores>(
          {{{net_, static_cast<int>(part.size())}, parameters_, examples}}, check_)[0];
      for (std::size_t i = 0; i < part.size(); ++i) by_row[part[i].rows()[0]] = logits[i];
    }
  }

 private:
  Features features_;
  Mlp net_{static_cast<int>(features_.size()), Classifier::kHidden, 1, Activation::kRelu};
  std::vector<float> parameters_;
  Backend& backend_;
  const OnProgress& check_;
};

}  // namespace

StepScores score_steps(const Comparison& comparison, std::span<const Fold> folds, Key key,
                       Backend& backend, const OnProgress& check) {
  std::map<std::vector<std::size_t>, std::vector<const Fold*>> by_teachers;
  for (const Fold& fold : folds) by_teachers[fold.teachers].push_back(&fold);
  StepScores scores;
  for (const int side : {0, 1}) scores[side].resize(comparison.files[side].times.size());
  for (const auto& [teachers, pupils] : by_teachers) {
    const std::size_t limit = kMaxFloats / Features::size_for(comparison) / teachers.size();
    std::array<Windows, 2> training;
    for (const int side : {0, 1}) {
      for (const std::size_t teacher : teachers) {
        const Windows own = windows_of(folds[teacher].units[side], 1, limit);
        training[side].insert(training[side].end(), own.begin(), own.end());
      }
    }
    const StepNet net(comparison, training, key, backend, check);
    for (const Fold* fold : pupils) {
      for (const int side : {0, 1})
        net.score(side, windows_of(fold->units[side], 1, SIZE_MAX), scores[side]);
    }
  }
  return scores;
}

}  // namespace tacit
