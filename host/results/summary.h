// Means of a sweep's rows, by group.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/results/json.h"

namespace tacit {

struct SummaryPlan {
  std::vector<std::string> groups;  // Rows that agree on these are summarised together.
  std::vector<std::string> counts;  // Booleans whose true cells are counted.
  std::vector<std::string> means;   // Over the defined cells: a failed run has none.
  std::string legend;               // How to read the table.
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
  };

  SummaryPlan plan_;
  std::vector<Group> groups_;
  std::map<std::string, std::size_t> index_;
};

}  // namespace tacit
