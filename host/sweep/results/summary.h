// Means of a sweep's rows, by group.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/base/json.h"

namespace tacit {

// The status of an attack on a method that does not release what it needs. It is no failure.
constexpr const char* kNotApplicable = "not-applicable";

inline bool is_failure(const Json& row) {
  return row.at("status") != "ok" && row.at("status") != kNotApplicable;
}

// Of an even count, halfway between the two middle values. NaN if there are none.
double median_of(std::vector<double> values);

struct SummaryPlan {
  std::vector<std::string> groups;        // Rows that agree on these are summarised together.
  std::vector<std::string> counts;        // Booleans whose true cells are counted.
  std::vector<std::string> means;         // Over the defined cells: a failed run has none.
  std::string legend;                     // How to read the table.
  std::vector<std::string> medians = {};  // For cells that may be infinite.
};

class Summary {
 public:
  explicit Summary(SummaryPlan plan) : plan_(std::move(plan)) {}

  void add(const Json& row);

  // A row per group, in order of appearance, with its counts of runs and of failed runs.
  Json rows() const;

 private:
  struct Group {
    Json head;
    std::vector<double> sums;
    std::vector<int> defined;
    std::map<std::string, std::vector<double>> samples = {};
  };

  SummaryPlan plan_;
  std::vector<Group> groups_;
  std::map<std::string, std::size_t> index_;
};

}  // namespace tacit
