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

// Each is a term and what it means.
using Terms = std::vector<std::pair<std::string, std::string>>;
// Each is a text and an anchor.
using Links = std::vector<std::pair<std::string, std::string>>;

// How every page begins, by which one may be replaced.
constexpr std::string_view kPageSignature = "<!DOCTYPE html>\n<!-- A report of tacit. -->\n";

// One that needs nothing else.
class Page {
 public:
  // The places stay in view as the page scrolls. The title's anchor is "top".
  explicit Page(const std::string& title, const Links& places = {});

  void heading(int level, const std::string& text, const std::string& anchor = "");
  void paragraph(const std::string& text);
  void note(const std::string& text);
  // Set apart.
  void answer(const std::vector<std::string>& paragraphs);
  // Its name is its anchor.
  void figure(const Figure& figure);
  void table(const TextTable& table);
  void terms(const Terms& terms);
  void links(const Links& links);
  void link(const std::string& text, const std::string& anchor);

  std::string finish() const { return html_ + "</body>\n</html>\n"; }

 private:
  std::string html_;
};

// Whether this file is such a page, and so may be replaced.
bool is_report(const std::filesystem::path& file);

}  // namespace tacit
