#include "host/report/report_page.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tacit {
namespace {

constexpr const char* kReadingAnchor = "reading";

std::string short_name(const Section& section) {
  return section.heading.substr(0, section.heading.rfind(':'));
}

// The last finding counts the runs, and is no part of the answer.
std::ptrdiff_t opening_findings(const StudyText& text) {
  return std::clamp<std::ptrdiff_t>(std::ssize(text.findings) - 1, 0, text.scene.empty() ? 3 : 2);
}

void add_answer(Page& page, const Section& section) {
  const StudyText& text = section.text;
  page.heading(2, section.heading, section.anchor);
  std::vector<std::string> opening(text.findings.begin(),
                                   text.findings.begin() + opening_findings(text));
  if (!text.scene.empty()) page.paragraph(text.scene);
  if (!opening.empty()) page.answer(opening);
  std::vector<std::string> notes = section.cautions;
  notes.insert(notes.end(), section.remarks.begin(), section.remarks.end());
  if (section.has_failures) notes.push_back(text.findings.back());
  if (!notes.empty()) page.note(fmt::format("{}", fmt::join(notes, " ")));
  if (!section.figures.empty()) page.figure(section.figures.front());
  page.link("The numbers, and more figures", section.anchor + "-numbers");
}

void add_numbers(Page& page, const Section& section) {
  const StudyText& text = section.text;
  page.heading(2, short_name(section) + ": the numbers", section.anchor + "-numbers");
  if (!text.setting.empty()) page.paragraph(text.setting);
  page.terms(text.terms);
  for (const std::string& finding : std::span(text.findings).subspan(opening_findings(text)))
    page.paragraph(finding);
  for (const TextTable* table : {&text.methods, &section.settings}) {
    if (!table->rows.empty()) page.table(*table);
  }
  page.note(section.origin);
  if (section.figures.size() < 2) return;
  const std::span further = std::span(section.figures).subspan(1);
  Links links;
  for (const Figure& figure : further) links.emplace_back(figure.title, figure.name);
  page.heading(3, "More figures", section.anchor + "-figures");
  page.links(links);
  for (const Figure& figure : further) page.figure(figure);
}

Terms reading_terms(Average average) {
  return {{"Run",
           "one agent, trained and measured. Runs of one kind differ by their seed, the number "
           "from which their random draws follow"},
          {"Averages", fmt::format("each number and each large point is the {} of its runs",
                                   average == Average::kMean ? "mean" : "interquartile mean")},
          {"Intervals",
           "with five runs or more, brackets, bars and bands are 95% intervals, from the "
           "spread among seeds, or among worlds where each has one seed"},
          {"Few runs",
           "with fewer, a bracket holds the lowest run and the highest. Small dots and thin "
           "lines are the seeds themselves, where there are two to four. A number "
           "without a bracket is of one run, or of runs that agree"},
          {"Failures",
           "a run that failed, or an attack that found no reward, is counted under each "
           "figure and enters no average"},
          {"Privacy",
           "the runs are seeded simulations that protect nothing, and this page is as "
           "private as the rewards in it"}};
}

}  // namespace

std::vector<std::string> Section::findings() const {
  std::vector<std::string> all = cautions;
  all.insert(all.end(), text.findings.begin(), text.findings.end());
  if (!text.findings.empty()) all.insert(all.end() - 1, remarks.begin(), remarks.end());
  return all;
}

std::string report_page(const std::vector<Section>& sections, Average average) {
  Links places = {{sections.size() > 1 ? "Answers" : "Answer", "top"},
                  {"How to read", kReadingAnchor}};
  for (const Section& section : sections)
    places.emplace_back(sections.size() > 1 ? short_name(section) : "Numbers",
                        section.anchor + "-numbers");
  if (sections.size() == 1 && sections[0].figures.size() > 1)
    places.emplace_back("Figures", sections[0].anchor + "-figures");
  Page page("What does a trained agent give away, and what does hiding it cost?", places);
  for (const Section& section : sections) add_answer(page, section);
  page.heading(2, "How to read the numbers", kReadingAnchor);
  page.terms(reading_terms(average));
  for (const Section& section : sections) add_numbers(page, section);
  return page.finish();
}

}  // namespace tacit
