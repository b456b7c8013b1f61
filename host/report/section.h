// A report's part on one result folder.
#pragma once

#include "host/report/page.h"
#include "host/report/results.h"

namespace tacit {

struct StudyText {
  std::vector<std::string>
      findings;         // The answer, in sentences that are computed from the results.
  std::string setting;  // What was run, and what the terms mean.
  TextTable methods;
};

StudyText reward_text(const Results& results);
StudyText identity_text(const Results& results);
StudyText control_text(const Results& results);
StudyText offline_text(const Results& results);

// The rows of the attack whose scores lie furthest above chance.
Rows strongest_attack(const Frame& frame);

std::vector<Figure> reward_figures(const Results& results, const Frame& published);
// The maps, and their true and recovered rewards.
std::vector<Figure> lake_figures(const Results& results);
std::vector<Figure> identity_figures(const Results& results);
std::vector<Figure> control_figures(const Results& results);
std::vector<Figure> offline_figures(const Results& results);

// Why this folder cannot give that plot; empty if it can.
std::string custom_plot_fault(const Results& results, const CustomPlot& plot);
Figure custom_figure(const Results& results, const CustomPlot& plot);

}  // namespace tacit
