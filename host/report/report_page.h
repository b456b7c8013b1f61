// The order of a report's page: every study's answer first, and then each one's numbers.
#pragma once

#include "host/report/section.h"

namespace tacit {

struct Section {
  std::string heading;
  StudyText text;
  std::string origin;                      // The build and the device.
  std::vector<std::string> cautions = {};  // About the folder as a whole.
  std::vector<std::string> remarks = {};   // On which of the grid's points the text is about.
  bool has_failures = false;
  TextTable settings = {};
  std::vector<Figure> figures = {};  // The first is shown with the answer.
  std::string anchor = {};

  // For a reader without the page. The count of the runs stays last.
  std::vector<std::string> findings() const;
};

std::string report_page(const std::vector<Section>& sections, Average average);

}  // namespace tacit
