// The finished runs of a locked result folder, and the tables that are made of them.
#pragma once

#include <chrono>
#include <optional>

#include "host/sweep/experiment.h"
#include "host/sweep/results/folder.h"
#include "host/sweep/results/journal.h"
#include "host/sweep/results/weight_store.h"

namespace tacit {

struct SweepOutcome {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::size_t runs = 0;
  std::size_t resumed_runs = 0;
  std::size_t failed_runs = 0;
  double seconds = 0;
  Json summary;
};

struct Destination {
  std::filesystem::path folder;
  bool mix_builds = false;
  // What is done with the complete folder, such as its report. It counts towards the time.
  std::function<void()> last_step = {};
};

class RunStore {
 public:
  // See ResultFolder for what is refused.
  RunStore(const Experiment& experiment, const Destination& destination, const Json& manifest,
           const Context& context);

  const ResultFolder& folder() const { return folder_; }
  bool mixes_builds() const { return folder_.manifest().contains("builds"); }

  // These three change nothing, and also see the runs that are set aside.
  bool is_aside(const Json& run) const;
  bool has_record(const Json& run) const;
  Json record_of(const Json& run);

  // Comes after every check and before all that follows, so that a refusal changes nothing.
  // `additions` are to the manifest.
  void begin(const Json& additions = Json::object());

  // Its record is there, and so are the weights and files that the record names.
  bool has(const Json& run);
  // Safe on any thread. The record goes last, so a run that has one is whole.
  void add(const Json& run, const FinishedRun& finished);

  // Writes the tables, the weights and the journal in the runs' own order, and not the order in
  // which they ended. The outcome lacks the resumed runs and the time.
  SweepOutcome settle();
  // Marks the folder complete, takes the last step, and returns the seconds since it was opened.
  // The manifest keeps them with `timing`, unless that is null.
  double finish(Json timing);

 private:
  struct StoredRun {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
    std::string label = {};
    std::string line = {};  // Empty for a run that the folder lacks.
    Json rows = {};
    std::string csv = {};
  };

  // Runs of an unfinished sweep that the study no longer has.
  struct Aside {
    explicit Aside(const std::filesystem::path& folder)
        : journal(folder / "runs.jsonl"), weights(folder) {}
    Journal journal;
    WeightStore weights;
  };

  void set_aside_other_runs();
  StoredRun stored(std::size_t number);
  void write_side_table(const SideTable& table);

  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  const Experiment& experiment_;
  std::function<void()> last_step_;
  const Context& context_;
  ResultFolder folder_;
  Journal journal_;
  WeightStore weights_;
  std::optional<Aside> aside_;
};

}  // namespace tacit
