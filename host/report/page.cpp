#include "host/report/page.h"

#include <fmt/format.h>

#include "host/base/files.h"

namespace tacit {
namespace {

constexpr std::string_view kHead = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>tacit report</title>
<style>
html { scroll-padding-top: 3.5em; }
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #1a1a1a; background: white;
       max-width: 980px; margin: 0 auto 3em; padding: 0 1em; overflow-wrap: break-word; }
nav { position: sticky; top: 0; display: flex; gap: 1.4em; overflow-x: auto; white-space: nowrap;
      padding: 0.6em 0; font-size: 0.9em; background: white; border-bottom: 1px solid #ccc; }
h1 { font-size: 1.6em; line-height: 1.25; margin-top: 1em; }
h2 { font-size: 1.3em; line-height: 1.3; margin: 2em 0 0.4em; break-after: avoid; }
h3 { font-size: 1.05em; margin: 1.6em 0 0.4em; break-after: avoid; }
a { color: #005a8c; }
p, dl, figcaption { max-width: 48rem; }
.answer { border-left: 4px solid #0072b2; padding-left: 1em; font-size: 1.06em; }
.answer p { margin: 0.5em 0; }
.note, figcaption, dl { font-size: 0.875em; color: #444; }
dl { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 0.3em 1em; }
dt { font-weight: bold; color: #1a1a1a; min-width: 0; }
dd { margin: 0; min-width: 0; }
figure { margin: 1.6em 0; break-inside: avoid; }
figure > b { display: block; margin-bottom: 0.3em; }
.panels { display: flex; flex-wrap: wrap; align-items: flex-start; }
.panels svg { flex-grow: 1; min-width: 0; }
figcaption { margin-top: 0.5em; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.8em; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: 0.25em 0.8em 0.25em 0; }
th { border-bottom: 2px solid #333; }
td { border-bottom: 1px solid #e4e4e4; font-variant-numeric: tabular-nums; }
td small { color: #555; white-space: nowrap; }
ul { columns: 2 22em; margin: 0; }
@media (max-width: 640px) {
  h1 { font-size: 1.35em; }
  h2 { font-size: 1.15em; }
  th, td { padding-right: 0.5em; }
  td small { display: block; white-space: normal; }
}
@media print { body { margin: 0; font-size: 11pt; } nav { display: none; } }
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

Page::Page(const std::string& title, const Links& places)
    : html_(std::string(kPageSignature).append(kHead)) {
  if (!places.empty()) {
    html_ += "<nav>\n";
    for (const auto& [text, anchor] : places)
      html_ += tagged("a", text, attribute("href", "#" + anchor));
    html_ += "</nav>\n";
  }
  heading(1, title, "top");
}

void Page::heading(int level, const std::string& text, const std::string& anchor) {
  html_ += tagged(fmt::format("h{}", level).c_str(), text, attribute("id", anchor));
}

void Page::paragraph(const std::string& text) { html_ += tagged("p", text); }

void Page::note(const std::string& text) { html_ += tagged("p", text, attribute("class", "note")); }

void Page::answer(const std::vector<std::string>& paragraphs) {
  html_ += "<div class=\"answer\">\n";
  for (const std::string& text : paragraphs) paragraph(text);
  html_ += "</div>\n";
}

void Page::figure(const Figure& figure) {
  html_ += fmt::format(
      "<figure{}>\n{}<div class=\"panels\" role=\"img\"{}>\n{}</div>\n<div "
      "class=\"panels\">\n{}</div>\n"
      "{}</figure>\n",
      attribute("id", figure.name), tagged("b", figure.title),
      attribute("aria-label", figure.title), figure.pictures, figure.legend,
      tagged("figcaption", figure.caption + " " + figure.tally));
}

void Page::table(const TextTable& table) {
  html_ += "<div class=\"table\"><table>\n<tr>\n";
  for (const std::string& column : table.columns) html_ += tagged("th", column);
  for (const std::vector<std::string>& row : table.rows) {
    html_ += "</tr><tr>\n";
    for (const std::string& cell : row) {
      // A bracket after a number is set small, so that the numbers can be read down a column.
      const std::size_t space = cell.find(' ');
      const bool has_bracket =
          space != std::string::npos && space == cell.find(" (") && cell.ends_with(')');
      html_ += has_bracket
                   ? fmt::format("<td>{} <small>{}</small></td>\n", escaped(cell.substr(0, space)),
                                 escaped(cell.substr(space + 1)))
                   : tagged("td", cell);
    }
  }
  html_ += "</tr>\n</table></div>\n";
  if (!table.caption.empty()) note(table.caption);
}

void Page::terms(const Terms& terms) {
  html_ += "<dl>\n";
  for (const auto& [term, meaning] : terms) html_ += tagged("dt", term) + tagged("dd", meaning);
  html_ += "</dl>\n";
}

void Page::links(const Links& links) {
  html_ += "<ul>\n";
  for (const auto& [text, anchor] : links)
    html_ += "<li>" + tagged("a", text, attribute("href", "#" + anchor)) + "</li>\n";
  html_ += "</ul>\n";
}

void Page::link(const std::string& text, const std::string& anchor) {
  html_ += "<p class=\"note\">" + tagged("a", text, attribute("href", "#" + anchor)) + "</p>\n";
}

bool is_report(const std::filesystem::path& file) {
  return read_start(file, kPageSignature.size()) == kPageSignature;
}

}  // namespace tacit
