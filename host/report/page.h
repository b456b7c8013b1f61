// What tacit's HTML pages share. Every text that is given here is escaped.
#pragma once

#include <filesystem>

#include "host/report/svg.h"

namespace tacit {

struct TextTable {
  std::string caption;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows = {};
};

// One that needs nothing else.
class Page {
 public:
  explicit Page(const std::string& title);

  void heading(int level, const std::string& text, const std::string& anchor = "");
  void paragraph(const std::string& text);
  void note(const std::string& text);
  // Set apart, with the first sentence in bold.
  void answer(const std::vector<std::string>& paragraphs);
  // Its name is its anchor.
  void figure(const Figure& figure);
  void table(const TextTable& table);
  // Each one's title, as a link to it.
  void links(const std::vector<const Figure*>& figures);
  void link(const std::string& text, const std::string& anchor);

  std::string finish() const { return html_ + "</body>\n</html>\n"; }

 private:
  std::string html_;
};

// Whether this file is such a page, and so may be replaced.
bool is_report(const std::filesystem::path& file);

}  // namespace tacit
