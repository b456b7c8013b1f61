// A recording's rows, dealt into traces and put in order. A trace is what one agent did, row after
// row.
#pragma once

#include "host/data/traces/recording.h"

namespace tacit {

class Traces {
 public:
  // Split by the recording's parts, episodes and groups. Without a clock, the rows keep their
  // order.
  Traces(const Recording& recording, const Clock* clock);

  // Splits further by the ids that tell traces apart. Returns the message for an id that has two
  // readings.
  std::optional<std::string> split_by_ids();
  Traces split_by(const LabelColumn& label) const;

  const Clock* clock() const { return clock_; }
  std::size_t count() const { return count_; }
  std::uint32_t of(std::size_t row) const { return trace_of_[row]; }
  const std::vector<std::uint32_t>& order() const { return order_; }   // By trace, then by time.
  const std::vector<const LabelColumn*>& ids() const { return ids_; }  // Those that split it.

  // Calls visit(earlier, later) for each two rows that follow each other in a trace.
  template <class Visit>
  void each_pair(Visit visit) const {
    for (std::size_t i = 1; i < order_.size(); ++i) {
      if (of(order_[i - 1]) == of(order_[i])) visit(order_[i - 1], order_[i]);
    }
  }
  template <class Holds>
  double share_of_pairs(Holds holds) const {
    double held = 0;
    each_pair(
        [&](std::size_t earlier, std::size_t later) { held += holds(earlier, later) ? 1 : 0; });
    return held == 0 ? 0 : held / static_cast<double>(order_.size() - count_);
  }

  // Two rows tie if they have one time and differ.
  bool tie(std::size_t earlier, std::size_t later) const;
  // More than a clock that is set back, or a rare slip, would give.
  bool has_many_ties() const;
  double usual_interval() const;  // The median; 0 if there is none.
  bool is_regular() const;        // Most intervals are about the usual one.

  // The least and the most, over the variables, of the mean change from row to row here divided by
  // that in `other`. Rows of different agents, or out of order, change more.
  std::pair<double, double> roughness_beside(const Traces& other) const;

 private:
  void deal(const std::vector<std::uint32_t>& codes);
  void sort_rows();
  std::vector<double> mean_changes() const;
  bool is_too_fine() const { return 2 * count_ > order_.size(); }
  bool takes_turns(const LabelColumn& label) const;
  std::optional<std::string> split_on_ties();
  std::optional<std::string> split_on_evidence(const LabelColumn& label);

  const Recording* recording_;
  const Clock* clock_;
  std::vector<std::uint32_t> trace_of_, order_;
  std::size_t count_ = 1;
  std::vector<const LabelColumn*> ids_;
};

}  // namespace tacit
