#include "host/report/report.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text_file.h"
#include "host/report/lines.h"
#include "host/report/published.h"
#include "host/report/section.h"

namespace tacit {
namespace {

struct Section {
  std::string heading;
  StudyText text;
  std::string note;
  std::vector<Figure> figures = {};  // The first is shown with the answer.
};

// What a section holds for one kind of study.
struct StudyPage {
  std::string heading;
  StudyText (*text)(const Results&);
  std::function<std::vector<Figure>(const Results&)> figures;
  std::vector<std::string> measures;  // Each is drawn against every axis of the grid.
  std::string lines = {};             // The column that gives such a figure its lines.
};

StudyPage page_for(const Results& results, const Frame& published) {
  if (name_of(results.kind()) == "identity") {
    using Columns = std::vector<std::string>;
    return {fmt::format("Identity: can an eavesdropper tell who {}?",
                        results.is_in_car() ? "drives" : "is acting"),
            identity_text, identity_figures,
            results.is_in_car() ? Columns{"speed", "kl_exact"} : Columns{"return", "auc"}};
  }
  if (results.kind() == StudyKind::kControl) {
    return {"Users: what does protecting each of them cost?",
            control_text,
            control_figures,
            {"return"},
            "method"};
  }
  if (results.kind() == StudyKind::kOffline) {
    return {"Logs: what does a private policy from them return?",
            offline_text,
            offline_figures,
            {"return"},
            "method"};
  }
  StudyPage page{"Reward: can inverse RL rebuild it?",
                 reward_text,
                 [&](const Results& own) { return reward_figures(own, published); },
                 {"normalized_return"}};
  if (results.runs > 0 && !results.rows.cell(0, "attack").is_empty())
    page.measures.emplace_back("correlation");
  return page;
}

void check_replaceable(const std::filesystem::path& out) {
  std::error_code ignored;
  if (out.empty() || is_directory(out, ignored))
    throw InputError("--out " + out.string(), "a file name is needed");
  if (!is_regular_file(out, ignored) || is_empty(out, ignored)) return;
  if (!is_report(out)) throw InputError(out, "this file exists and is not a report");
}

std::string builds_in_words(const Results& results) {
  std::vector<std::string> parts;
  for (const auto& [build, runs] : results.runs_by_build) {
    parts.push_back(results.runs_by_build.size() > 1 ? fmt::format("{} ({} of them)", build, runs)
                                                     : build);
  }
  return parts.empty() ? to_text(results.manifest["build"])
                       : fmt::format("{}", fmt::join(parts, " and "));
}

Section section_of(const Results& results, const Frame& published, bool has_plot,
                   const ReportRequest& options) {
  const StudyPage page = page_for(results, published);
  Section section{
      page.heading,
      {},
      fmt::format("Run by tacit {} on {} ({}).", builds_in_words(results),
                  to_text(results.manifest["backend"]), to_text(results.manifest["device"]))};
  if (results.runs > 0) section.text = page.text(results);
  std::vector<std::string>& findings = section.text.findings;
  if (results.runs < results.experiment->runs()) {
    findings.insert(findings.begin(),
                    fmt::format("This folder holds only {} of its study's {} runs.", results.runs,
                                results.experiment->runs()));
  }
  if (results.runs_by_build.size() > 1) {
    findings.insert(findings.begin(), "These runs come from builds that may give other numbers: " +
                                          builds_in_words(results) + ".");
  }
  if (results.runs == 0) return section;
  const auto add = [&](const std::vector<Figure>& figures) {
    section.figures.insert(section.figures.end(), figures.begin(), figures.end());
  };
  if (has_plot) add({custom_figure(results, *options.plot)});
  add(page.figures(results));
  for (const std::string& axis : results.pooled_axes()) {
    for (const std::string& y : page.measures) {
      const bool is_drawn = has_plot && options.plot->x == axis && options.plot->y == y;
      if (!is_drawn) add({custom_figure(results, {axis, y, page.lines})});
    }
  }
  if (results.kind() == StudyKind::kReward) add(lake_figures(results));
  return section;
}

std::string averages_in_words(Average average) {
  return fmt::format(
      "Points are {}s. Bars, bands and brackets are 95% intervals by Student's t, from the spread "
      "among seeds, or among worlds where each has one seed. With two or three seeds they are very "
      "wide: bars may run off a panel, and curves have no band. A number without one comes from a "
      "single run, or from runs that all agree. Failed runs, and attacks that found no reward, are "
      "counted under each figure and enter no average. The runs are seeded simulations that "
      "protect nothing, and this page is as private as the rewards in it.",
      average == Average::kMean ? "mean" : "interquartile mean");
}

std::string page_of(const std::vector<Section>& sections, Average average) {
  Page page("What does the policy give away, and what does hiding it cost?");
  for (const Section& section : sections) {
    page.heading(2, section.heading);
    page.answer(section.text.findings);
    if (section.figures.empty()) continue;
    page.paragraph(section.text.setting);
    page.figure(section.figures.front());
  }
  page.heading(2, "The methods, side by side");
  page.note(averages_in_words(average));
  for (const Section& section : sections) {
    page.heading(3, section.heading);
    if (!section.text.methods.rows.empty()) page.table(section.text.methods);
    page.note(section.note);
  }

  std::vector<const Figure*> further;
  for (const Section& section : sections) {
    if (section.figures.size() < 2) continue;
    if (further.empty()) page.heading(2, "Further figures", "further");
    std::vector<const Figure*> own;
    for (const Figure& figure : std::span(section.figures).subspan(1)) own.push_back(&figure);
    page.heading(3, section.heading);
    page.links(own);
    further.insert(further.end(), own.begin(), own.end());
  }
  for (const Figure* figure : further) {
    page.figure(*figure);
    page.link("Back to the list", "further");
  }
  return page.finish();
}

}  // namespace

ReportResult write_report(const std::vector<std::filesystem::path>& folders,
                          const std::filesystem::path& out, const ReportRequest& options,
                          const Context& context) {
  check_replaceable(out);
  const Frame published =
      options.compare
          ? parse_published(read_text(*options.compare, kMaxFileBytes, context.encoding),
                            *options.compare, options.renames)
          : Frame();
  std::vector<Section> sections;
  std::string plot_fault;
  bool plotted = false;
  bool compared = false;
  for (const std::filesystem::path& folder : folders) {
    const Results results(folder, options.average, context);
    const std::string fault = options.plot ? custom_plot_fault(results, *options.plot) : "none";
    if (plot_fault.empty()) plot_fault = fault;
    plotted = plotted || fault.empty();
    for (const auto& [size, rows] : published.group(published.all(), {"size"})) {
      compared = compared ||
                 !results.rows.where(results.rows.all(), "size", published.text(size[0])).empty();
    }
    Section& section =
        sections.emplace_back(section_of(results, published, fault.empty(), options));
    const std::string kind = name_of(results.kind());
    for (Figure& figure : section.figures) {
      figure.name.insert(
          0, (folders.size() > 1 ? std::to_string(sections.size()) + "-" : "") + kind + "-");
    }
    const std::string name = valid_text((folder / "").parent_path().filename());
    if (folders.size() > 1 && name != kind) section.heading += " (" + name + ")";
  }
  if (options.plot && !plotted) throw InputError("--x, --y and --by", plot_fault);
  if (options.compare && !compared) {
    throw InputError(*options.compare,
                     "none of its sizes is among these results', so there is nothing to compare");
  }

  ReportResult report{out};
  const std::filesystem::path figures =
      out.parent_path() / (out.stem() == "report" ? "figures" : out.stem().string() + "-figures");
  for (const Section& section : sections) {
    const std::vector<std::string>& findings = section.text.findings;
    report.findings.insert(report.findings.end(), findings.begin(), findings.end());
    for (const Figure& figure : section.figures) {
      write_file(report.figures.emplace_back(figures / (figure.name + ".svg")), figure.svg);
    }
  }
  write_file(out, page_of(sections, options.average));
  return report;
}

}  // namespace tacit
