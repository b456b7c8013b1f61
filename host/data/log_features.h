// Reads a log with features. Each cell is read by itself, and no cell of a user's is an error.
#pragma once

#include "host/data/table/table_reader.h"
#include "privacy/feature_log.h"

namespace tacit {

struct NamedLog {
  FeatureLog log;
  std::vector<std::string> columns;  // Of the features, as they were typed.
};

// Without `features`, they are obs_0, obs_1 and so on. Without `user`, each row is one.
NamedLog read_features(TableReader& table, std::optional<std::size_t> user,
                       const std::vector<std::string>& features, std::optional<double> reward_step);

}  // namespace tacit
