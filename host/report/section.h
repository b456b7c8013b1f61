// A report's part on one result folder.
#pragma once

#include <optional>

#include "host/report/chart.h"
#include "host/report/page.h"
#include "host/report/results.h"

namespace tacit {

// A page opens with the scene and the first two findings. So each of those is one plain sentence,
// which explains any term that it uses. All the rest comes after the terms.
struct StudyText {
  std::vector<std::string> findings;  // They are computed from the results.
  std::string setting;                // More on what was run, if that is needed.
  TextTable methods;
  std::string scene = {};  // What was run.
  Terms terms = {};
};

StudyText reward_text(const Results& results);
StudyText identity_text(const Results& results);
StudyText control_text(const Results& results);
StudyText offline_text(const Results& results);

// The first of a study's figures is the one that the page opens with.
std::vector<Figure> reward_figures(const Results& results, const Frame& published);
std::vector<Figure> identity_figures(const Results& results);
std::vector<Figure> control_figures(const Results& results);
std::vector<Figure> offline_figures(const Results& results);

// Pictures of the worlds, where the folder holds what they need.
std::optional<Figure> car_paths(const Results& results);
std::optional<Figure> seen_episodes(const Results& results);
std::optional<Figure> lake_picture(const Results& results);
// All the maps, and the true and recovered rewards of several.
std::vector<Figure> lake_figures(const Results& results);

// The rows of the headline's noisy methods, one for each unit of privacy that the study has.
struct LeadingMethod {
  Rows rows;        // At the ε nearest to 1, of the method with the highest return there.
  bool has_rivals;  // Whether other methods have its unit.
  bool leads_surely;
};
std::vector<LeadingMethod> leading_methods(const Results& results, const Rows& attacked);

struct CustomChart {
  Figure figure;
  std::vector<Panel> panels;
};

// Why this folder cannot give that plot; empty if it can.
std::string custom_plot_fault(const Results& results, const CustomPlot& plot);
// Of `rows`, or without any of all that are reported.
CustomChart custom_chart(const Results& results, const CustomPlot& plot, Rows rows = {});

}  // namespace tacit
