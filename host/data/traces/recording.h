// A table of trajectories as it was recorded: its columns sorted by what each may be, and its rows
// not yet in order.
#pragma once

#include <map>

#include "host/data/table/table_source.h"
#include "host/data/traces/clock.h"
#include "host/data/traces/trajectory_file.h"

namespace tacit {

// A column that may say whose a row is.
struct LabelColumn {
  std::string name;
  bool is_id;  // By its name.
  bool has_text = false;
  std::vector<std::string> values = {};
  std::vector<std::uint32_t> codes = {};  // Each row's place in `values`.
};

// The variables, the labels and the clocks are each in order of name.
struct Recording : Episodes {
  Origin origin;
  std::vector<std::uint32_t> lines = {};
  std::optional<LabelColumn> episode = {}, group = {};
  bool is_one_trace = false;  // The user has said that no label splits it.
  bool is_in_order = false;   // The user has said that the rows follow each other as they stand.
  std::vector<LabelColumn> labels = {};
  std::vector<Clock> clocks = {};
  std::map<std::string, std::string> left_out = {};  // By name, the cause.
  std::map<std::string, std::string> typed_names = {};

  std::size_t rows() const { return lines.size(); }
  const std::string& typed(const std::string& name) const { return typed_names.at(name); }
};

Recording read_recording(const TableSource& source, const TrajectoryColumns& asked);

}  // namespace tacit
