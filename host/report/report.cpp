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

constexpr std::string_view kSignature = "<!DOCTYPE html>\n<!-- A report of tacit. -->\n";

constexpr std::string_view kHead = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>tacit report</title>
<style>
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #1a1a1a; background: white;
       max-width: 980px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h1 { font-size: 1.6em; }
h2 { font-size: 1.25em; margin: 1.6em 0 0.4em; break-after: avoid; }
.answer { border-left: 4px solid #0072b2; padding-left: 1em; }
.answer p { margin: 0.5em 0; }
.note, figcaption { font-size: 0.875em; color: #444; }
figure { margin: 2.2em 0; break-inside: avoid; }
figcaption { padding: 0 12px; }
svg { max-width: 100%; height: auto; }
@media print { body { margin: 0; font-size: 11pt; } svg { max-height: 23cm; } }
</style>
</head>
<body>
<h1>What does the policy give away, and what does hiding it cost?</h1>
)";

struct Section {
  std::string heading;
  std::vector<std::string> findings;
  std::string note;
  std::vector<Figure> figures = {};
};

// What a section holds for one kind of study.
struct StudyPage {
  std::string heading;
  std::vector<std::string> (*findings)(const Results&);
  std::function<std::vector<Figure>(const Results&)> figures;
  std::vector<std::string> measures;  // Each is drawn against every axis of the grid.
  std::string lines = {};             // The column that gives such a figure its lines.
};

StudyPage page_for(const Results& results, const Frame& published) {
  if (results.kind() == StudyKind::kIdentity) {
    return {"Identity: can an eavesdropper tell who drives?",
            identity_findings,
            identity_figures,
            {"speed", "kl_exact"}};
  }
  if (results.kind() == StudyKind::kIdentityInEnv) {
    return {"Identity: can an eavesdropper tell who is acting?",
            env_identity_findings,
            env_identity_figures,
            {"return", "auc"}};
  }
  if (results.kind() == StudyKind::kControl) {
    return {"Users: what does protecting each of them cost?",
            control_findings,
            control_figures,
            {"return"},
            "method"};
  }
  StudyPage page{"Reward: can inverse RL rebuild it?",
                 reward_findings,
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
  if (read_start(out, kSignature.size()) != kSignature)
    throw InputError(out, "this file exists and is not a report");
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
      fmt::format(
          "{} Run by tacit {} on {} ({}). Seeded runs are for study and not for release, and "
          "this page is as private as the rewards in it.",
          method_note(results), builds_in_words(results), to_text(results.manifest["backend"]),
          to_text(results.manifest["device"]))};
  if (results.runs > 0) section.findings = page.findings(results);
  if (results.runs < results.experiment->runs()) {
    section.findings.insert(section.findings.begin(),
                            fmt::format("This folder holds only {} of its study's {} runs.",
                                        results.runs, results.experiment->runs()));
  }
  if (results.runs_by_build.size() > 1) {
    section.findings.insert(section.findings.begin(),
                            "These runs come from builds that may give other numbers: " +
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

std::string page_of(const std::vector<Section>& sections) {
  std::string page = std::string(kSignature).append(kHead);
  for (const Section& section : sections) {
    page += "<h2>" + escaped(section.heading) + "</h2>\n<div class=\"answer\">\n";
    for (const std::string& finding : section.findings) page += "<p>" + escaped(finding) + "</p>\n";
    page += "</div>\n";
  }
  for (const Section& section : sections) {
    page += fmt::format("<h2>{}</h2>\n<p class=\"note\">{}</p>\n",
                        sections.size() > 1 ? "Figures. " + escaped(section.heading) : "Figures",
                        escaped(section.note));
    for (const Figure& figure : section.figures) {
      page += "<figure>\n" + figure.svg + "<figcaption>" + escaped(figure.caption) +
              "</figcaption>\n</figure>\n";
    }
  }
  return page + "</body>\n</html>\n";
}

}  // namespace

ReportResult write_report(const std::vector<std::filesystem::path>& folders,
                          const std::filesystem::path& out, const ReportRequest& options,
                          const Context& context) {
  check_replaceable(out);
  const Frame published =
      options.compare ? parse_published(read_text(*options.compare), *options.compare) : Frame();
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
    report.findings.insert(report.findings.end(), section.findings.begin(), section.findings.end());
    for (const Figure& figure : section.figures) {
      write_file(report.figures.emplace_back(figures / (figure.name + ".svg")), figure.svg);
    }
  }
  write_file(out, page_of(sections));
  return report;
}

}  // namespace tacit
