// A column that may say when each row happened.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/data/table/table_reader.h"

namespace tacit {

struct Clock {
  enum class Claim {
    kStep,     // It is the column `step`.
    kTime,     // It holds dates or times, or numbers under a name such as `timestamp`.
    kDoubtful  // It holds numbers that may also be a state variable.
  };

  std::string name;
  Claim claim;
  bool is_named = false;  // As a clock is.
  std::vector<double> times = {};
  std::vector<float> utc_offsets = {};  // If the times have a zone.
  // With either, the times are in seconds.
  bool has_date = false, has_time_of_day = false;
  // Why it cannot be used: the place, and the cause.
  std::optional<std::pair<std::string, std::string>> fault = {};
  std::size_t unread_rows = 0;

  double local(std::size_t row) const {
    return times[row] + (utc_offsets.empty() ? 0 : utc_offsets[row]);
  }
};

// Reads a clock a row at a time. A bad cell becomes its fault, since the clock may not be needed.
class ClockReader {
 public:
  // Nothing unless the column's name, or its cell in the table's present row, suggests a clock.
  static std::optional<ClockReader> of(const TableReader& table, std::size_t column,
                                       const std::string& name);

  Clock::Claim claim() const { return clock_.claim; }
  void read(const TableReader& table);
  Clock finish() &&;

 private:
  ClockReader(Clock clock, std::size_t column, bool has_moments)
      : clock_(std::move(clock)), column_(column), has_moments_(has_moments) {}

  void add(const Moment& moment, const TableReader& table);
  void note_fault(const TableReader& table, const std::string& cause);

  Clock clock_;
  std::size_t column_;
  bool has_moments_;
  std::vector<double> month_first_;  // The times, if 01/02 is in January.
  bool may_be_day_first_ = true, may_be_month_first_ = true;
  std::optional<std::pair<std::string, std::string>> two_readings_;
  std::optional<bool> has_zone_;
};

}  // namespace tacit
