#include "host/report/page.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/base/files.h"

namespace tacit {
namespace {

constexpr std::string_view kSignature = "<!DOCTYPE html>\n<!-- A report of tacit. -->\n";

constexpr std::string_view kHead = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>tacit report</title>
<style>
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #1a1a1a; background: white;
       max-width: 980px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }
h1 { font-size: 1.6em; }
h2 { font-size: 1.3em; margin: 2em 0 0.4em; break-after: avoid; }
h3 { font-size: 1.05em; margin: 1.6em 0 0.4em; break-after: avoid; }
a { color: #005a8c; }
.answer { border-left: 4px solid #0072b2; padding-left: 1em; }
.answer p { margin: 0.5em 0; }
.note, figcaption { font-size: 0.875em; color: #444; }
figure { margin: 1.6em 0 2.2em; break-inside: avoid; }
figcaption { padding: 0 12px; }
svg { max-width: 100%; height: auto; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.8em; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: 0.25em 1em 0.25em 0; }
th { border-bottom: 2px solid #333; }
td { border-bottom: 1px solid #e4e4e4; font-variant-numeric: tabular-nums; }
.short { white-space: nowrap; }
ul { columns: 2 22em; margin: 0; }
@media print { body { margin: 0; font-size: 11pt; } svg { max-height: 23cm; } }
</style>
</head>
<body>
)";

std::string tagged(const char* tag, const std::string& text, const std::string& attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes, escaped(text));
}

std::string attribute(const char* name, const std::string& value) {
  return value.empty() ? "" : fmt::format(" {}=\"{}\"", name, escaped(value));
}

}  // namespace

Page::Page(const std::string& title) : html_(std::string(kSignature).append(kHead)) {
  heading(1, title);
}

void Page::heading(int level, const std::string& text, const std::string& anchor) {
  html_ += tagged(fmt::format("h{}", level).c_str(), text, attribute("id", anchor));
}

void Page::paragraph(const std::string& text) { html_ += tagged("p", text); }

void Page::note(const std::string& text) { html_ += tagged("p", text, attribute("class", "note")); }

void Page::answer(const std::vector<std::string>& paragraphs) {
  html_ += "<div class=\"answer\">\n";
  for (const std::string& text : paragraphs) {
    if (&text != &paragraphs.front()) {
      paragraph(text);
      continue;
    }
    const std::size_t end = std::min(text.find(". "), text.size() - 1) + 1;
    html_ +=
        "<p><b>" + escaped(text.substr(0, end)) + "</b>" + escaped(text.substr(end)) + "</p>\n";
  }
  html_ += "</div>\n";
}

void Page::figure(const Figure& figure) {
  html_ += "<figure" + attribute("id", figure.name) + ">\n" + figure.svg +
           tagged("figcaption", figure.caption) + "</figure>\n";
}

void Page::table(const TextTable& table) {
  constexpr std::size_t kShortCell = 28;
  html_ += "<div class=\"table\"><table>\n<tr>\n";
  for (const std::string& column : table.columns) html_ += tagged("th", column);
  for (const std::vector<std::string>& row : table.rows) {
    html_ += "</tr><tr>\n";
    for (const std::string& cell : row)
      html_ += tagged("td", cell, attribute("class", cell.size() <= kShortCell ? "short" : ""));
  }
  html_ += "</tr>\n</table></div>\n";
  note(table.caption);
}

void Page::links(const std::vector<const Figure*>& figures) {
  html_ += "<ul>\n";
  for (const Figure* figure : figures)
    html_ += "<li>" + tagged("a", figure->title, attribute("href", "#" + figure->name)) + "</li>\n";
  html_ += "</ul>\n";
}

void Page::link(const std::string& text, const std::string& anchor) {
  html_ += "<p class=\"note\">" + tagged("a", text, attribute("href", "#" + anchor)) + "</p>\n";
}

bool is_report(const std::filesystem::path& file) {
  return read_start(file, kSignature.size()) == kSignature;
}

}  // namespace tacit
