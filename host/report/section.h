// A report's part on one result folder.
#pragma once

#include "host/report/results.h"
#include "host/report/svg.h"

namespace tacit {

// The answer, in a few sentences that are computed from the results.
std::vector<std::string> reward_findings(const Results& results);
std::vector<std::string> identity_findings(const Results& results);
std::vector<std::string> control_findings(const Results& results);
std::vector<std::string> env_identity_findings(const Results& results);

std::vector<Figure> reward_figures(const Results& results, const Frame& published);
// The maps, and their true and recovered rewards.
std::vector<Figure> lake_figures(const Results& results);
std::vector<Figure> identity_figures(const Results& results);
std::vector<Figure> control_figures(const Results& results);
std::vector<Figure> env_identity_figures(const Results& results);

// Why this folder cannot give that plot; empty if it can.
std::string custom_plot_fault(const Results& results, const CustomPlot& plot);
Figure custom_figure(const Results& results, const CustomPlot& plot);

}  // namespace tacit
