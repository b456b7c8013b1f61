// Which of a grid's points a report speaks of. No result is an average over settings.
#pragma once

#include "host/report/frame.h"

namespace tacit {

struct Results;

struct Choice {
  std::vector<std::string> tuned;  // The axes that were chosen on some seeds, as by --best.
  // Every row; or with tuned axes, the other seeds' rows at the chosen values.
  Rows reported;
  // Those of them that findings are about: one point of the grid for each method and ε.
  Rows headline;
  std::vector<std::string> flattering;  // The axes that were chosen on the headline's own seeds.
  std::vector<std::string> fixed;       // The axes of which the headline has one value.
  std::vector<std::string> remarks;     // All this in words.

  // The axes on which two methods of the headline may differ.
  std::vector<std::string> chosen_axes() const;
};

// Why this folder cannot be tuned along these axes; empty if it can.
std::string tuning_fault(const Results& results, const std::vector<std::string>& axes);

// Throws InputError where no seed is left to report on.
Choice choose_settings(const Results& results, const std::vector<std::string>& tuned);

// Those whose attack, and whose values in `columns`, score furthest above chance.
Rows strongest_attack(const Frame& frame, const Rows& rows, std::vector<std::string> columns = {});

}  // namespace tacit
