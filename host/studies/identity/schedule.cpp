#include "host/studies/identity/schedule.h"

#include <algorithm>
#include <future>

namespace tacit {
namespace {

// As in b-exact-lambda0.001-seed0.
std::string file_stem(const Json& coordinates) {
  std::string stem;
  for (const auto& item : coordinates.items()) {
    if (item.value().is_null()) continue;
    const bool speaks_for_itself = item.key() == "agent" || item.key() == "penalty";
    stem +=
        (stem.empty() ? "" : "-") + (speaks_for_itself ? "" : item.key()) + to_text(item.value());
  }
  std::erase_if(stem, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
  std::replace(stem.begin(), stem.end(), ',', 'x');
  return stem;
}

using Numbers = std::vector<std::size_t>;

// The As of some groups of runs. One thread makes each, and others wait for it.
class PendingReferences {
 public:
  explicit PendingReferences(const Numbers& leaders)
      : leaders_(leaders), references_(leaders.size()), promises_(leaders.size()) {
    for (std::promise<void>& promise : promises_) made_.emplace_back(promise.get_future());
  }

  // Calls fill on the references of these neighbouring leaders. Whoever waits shares its exception.
  template <class Fill>
  void make(const Numbers& leaders, Fill fill) {
    const std::size_t first = group_of(leaders.front());
    const auto promises = std::span(promises_).subspan(first, leaders.size());
    try {
      fill(std::span(references_).subspan(first, leaders.size()));
    } catch (...) {
      for (std::promise<void>& promise : promises) promise.set_exception(std::current_exception());
      throw;
    }
    for (std::promise<void>& promise : promises) promise.set_value();
  }

  // The A behind each of these runs.
  std::vector<const Reference*> await(const Numbers& runs) const {
    std::vector<const Reference*> behind;
    for (const std::size_t run : runs) {
      made_[group_of(run)].get();
      behind.push_back(&references_[group_of(run)]);
    }
    return behind;
  }

 private:
  std::size_t group_of(std::size_t run) const {
    return std::upper_bound(leaders_.begin(), leaders_.end(), run) - leaders_.begin() - 1;
  }

  const Numbers& leaders_;
  std::vector<Reference> references_;
  std::vector<std::promise<void>> promises_;
  std::vector<std::shared_future<void>> made_;
};

}  // namespace

IdentityExperiment::IdentityExperiment(Study given)
    : Experiment(std::move(given)),
      seeds_(study().settings.at("seeds")),
      hiders_(hiders_of(study().settings)),
      runs_(count_runs(study(), {study().grid_points(), seeds_.size(), group_size()})) {}

Json IdentityExperiment::coordinates(std::size_t number) const {
  const std::size_t group = number / group_size();
  Json cells = {{"agent", "a"},
                {"penalty", nullptr},
                {"lambda", nullptr},
                {"seed", seeds_[group % seeds_.size()]}};
  if (const Hider* hider = hider_of(number)) {
    cells.update({{"agent", hider->agent}, {"penalty", hider->penalty}, {"lambda", hider->lambda}});
  }
  cells.update(study().grid_values(group / seeds_.size()));
  return cells;
}

// A bounded number of references is kept at a time, so memory does not grow with the sweep.
void IdentityExperiment::execute(std::span<const std::size_t> numbers, const Workers& workers,
                                 const Finish& finish) {
  const std::size_t capacity =
      std::max(workers.backend.wave_size(), 32 * thread_count(workers.context));
  while (!numbers.empty()) {
    Numbers leaders;
    auto end = numbers.begin();
    for (; end != numbers.end(); ++end) {
      const std::size_t leader = *end - *end % group_size();
      if (!leaders.empty() && leaders.back() == leader) continue;
      if (leaders.size() == capacity) break;
      leaders.push_back(leader);
    }
    execute_groups(leaders, {numbers.begin(), end}, workers, finish);
    numbers = {end, numbers.end()};
  }
}

const Hider* IdentityExperiment::hider_of(std::size_t number) const {
  const std::size_t member = number % group_size();
  return member == 0 ? nullptr : &hiders_[member - 1];
}

IdentityRun IdentityExperiment::decode(std::size_t number) const {
  const std::size_t group = number / group_size();
  return {settings_at(group / seeds_.size()), seeds_[group % seeds_.size()].get<std::int64_t>(),
          hider_of(number), file_stem(coordinates(number))};
}

// The As come first, and then those who hide. A device's wave holds the runs of one kernel, so
// that both kernels train at once.
std::vector<Numbers> IdentityExperiment::waves_of(const Numbers& leaders,
                                                  std::span<const std::size_t> wanted,
                                                  const Backend& backend) const {
  Numbers kinds[] = {leaders, {}, {}};
  for (const std::size_t number : wanted) {
    const Hider* hider = hider_of(number);
    if (hider != nullptr) kinds[backend.is_device() && hider->is_exact() ? 2 : 1].push_back(number);
  }
  std::vector<Numbers> waves;
  for (const Numbers& numbers : kinds) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i % backend.wave_size() == 0) waves.emplace_back();
      waves.back().push_back(numbers[i]);
    }
  }
  return waves;
}

// An A that is not among `wanted` has its row already, and is trained again only for the others.
void IdentityExperiment::execute_groups(const Numbers& leaders, std::span<const std::size_t> wanted,
                                        const Workers& workers, const Finish& finish) {
  const auto is_wanted = [&](std::size_t number) {
    return std::binary_search(wanted.begin(), wanted.end(), number);
  };
  PendingReferences references(leaders);
  const std::vector<Numbers> waves = waves_of(leaders, wanted, workers.backend);
  // Waves begin in order, so each A is under way before anyone waits for it.
  run_parallel(waves.size(), workers.wave_threads(), [&](std::size_t index) {
    const Numbers& numbers = waves[index];
    std::vector<IdentityRun> runs;
    double mean_work = 0;
    const OnProgress on_progress = [&](double done) { workers.progress.advance(done * mean_work); };
    const auto plan = [&] {
      for (const std::size_t number : numbers) {
        runs.push_back(decode(number));
        if (is_wanted(number)) mean_work += work_of(runs.back());
      }
      mean_work /= static_cast<double>(runs.size());
    };
    std::vector<FinishedRun> finished;
    if (hider_of(numbers.front()) == nullptr) {
      references.make(numbers, [&](std::span<Reference> own) {
        plan();
        finished = train_references(runs, own, workers, on_progress);
      });
    } else {
      plan();
      finished = train_hiders(runs, references.await(numbers), workers, on_progress);
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (is_wanted(numbers[i])) finish(numbers[i], finished[i]);
    }
  });
}

}  // namespace tacit
