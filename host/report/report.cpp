#include "host/report/report.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text_file.h"
#include "host/report/lines.h"
#include "host/report/published.h"
#include "host/report/report_page.h"
#include "host/report/result_table.h"

namespace tacit {
namespace {

// What a section holds for one kind of study.
struct StudyPage {
  std::string heading;  // A short name, a colon and a question.
  StudyText (*text)(const Results&);
  std::function<std::vector<Figure>(const Results&)> figures;
  std::vector<std::string> measures;  // Each is tabled, and drawn against every axis of the grid.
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
  StudyPage page{"Reward: can an attacker work it out?",
                 reward_text,
                 [&](const Results& own) { return reward_figures(own, published); },
                 {"normalized_return"}};
  if (results.runs > 0 && !results.rows.cell(0, "attack").is_empty())
    page.measures.emplace_back("correlation");
  return page;
}

void check_replaceable(const std::string& flag, const std::filesystem::path& out,
                       std::string_view signature, const std::string& kind) {
  std::error_code ignored;
  if (out.empty() || is_directory(out, ignored))
    throw InputError(flag + " " + out.string(), "a file name is needed");
  if (!is_regular_file(out, ignored) || is_empty(out, ignored)) return;
  if (read_start(out, signature.size()) != signature)
    throw InputError(out, "this file exists and is not " + kind);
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

// Where a method's settings differ between worlds, its row in the main table cannot hold them.
TextTable tuned_settings(const Results& results) {
  const Frame& frame = results.rows;
  if (results.choice.tuned.empty() || !frame.varies(frame.all(), "map")) return {};
  std::vector<std::string> columns = {"map", "method", "epsilon"};
  TextTable table{"The settings that were chosen.", {"World", "Method", "ε"}};
  for (auto* names : {&columns, &table.columns})
    names->insert(names->end(), results.choice.tuned.begin(), results.choice.tuned.end());
  for (const auto& [key, rows] : frame.group(frame.all(), columns)) {
    if (std::all_of(key.begin() + 3, key.end(), std::mem_fn(&Frame::Cell::is_empty))) continue;
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const Frame::Cell cell : key) cells.push_back(frame.text(cell));
  }
  return table;
}

Section section_of(const Results& results, const StudyPage& page, const CustomPlot* plot,
                   Json& plotted) {
  Section section{
      page.heading,
      {},
      fmt::format("Run by tacit {} on {} ({}).", builds_in_words(results),
                  to_text(results.manifest["backend"]), to_text(results.manifest["device"]))};
  if (results.runs_by_build.size() > 1) {
    section.cautions.push_back("These runs come from builds that may give other numbers: " +
                               builds_in_words(results) + ".");
  }
  if (results.runs < results.experiment->runs()) {
    section.cautions.push_back(fmt::format("This folder holds only {} of its study's {} runs.",
                                           results.runs, results.experiment->runs()));
  }
  if (results.runs == 0) return section;
  section.text = page.text(results);
  section.remarks = results.choice.remarks;
  section.has_failures = results.failed_runs(results.rows.every()) > 0;
  section.settings = tuned_settings(results);
  const auto add = [&](const std::vector<Figure>& figures) {
    section.figures.insert(section.figures.end(), figures.begin(), figures.end());
  };
  if (plot != nullptr) {
    const CustomChart chart = custom_chart(results, *plot);
    add({chart.figure});
    if (plotted.is_null()) plotted = describe_chart(chart.figure, chart.panels);
  }
  add(page.figures(results));
  for (const std::string& axis : results.drawn_axes()) {
    for (const std::string& y : page.measures) {
      const bool is_drawn = plot != nullptr && plot->x == axis && plot->y == y;
      if (!is_drawn) add({custom_chart(results, {axis, y, page.lines}).figure});
    }
  }
  if (results.kind() == StudyKind::kReward) add(lake_figures(results));
  return section;
}

// Among several folders, a flag is for those that it fits, and is refused only if it fits none.
class FlagFit {
 public:
  bool add(const std::string& fault) {
    if (first_fault_.empty()) first_fault_ = fault;
    has_fitted_ = has_fitted_ || fault.empty();
    return fault.empty();
  }

  void require(const std::string& flag) const {
    if (!has_fitted_ && !first_fault_.empty()) throw InputError(flag, first_fault_);
  }

 private:
  std::string first_fault_;
  bool has_fitted_ = false;
};

std::string comparison_fault(const Results& results, const Frame& published) {
  for (const auto& [size, rows] : published.group(published.all(), {"size"})) {
    if (!results.rows.where(results.rows.all(), "size", published.text(size[0])).empty()) return {};
  }
  return "none of its sizes is among these results', so there is nothing to compare";
}

}  // namespace

WrittenReport write_report(const std::vector<std::filesystem::path>& folders,
                           const std::filesystem::path& out, const ReportRequest& options,
                           const Context& context) {
  check_replaceable("--out", out, kPageSignature, "a report");
  if (options.latex) {
    check_replaceable("--latex", *options.latex, kLatexSignature, "a table of tacit's");
    if (std::filesystem::weakly_canonical(std::filesystem::absolute(*options.latex)) ==
        weakly_canonical(absolute(out)))
      throw InputError("--latex " + *options.latex, "the page is written to this file");
  }
  const Frame published =
      options.compare
          ? parse_published(read_text(*options.compare, kMaxFileBytes, context.encoding),
                            *options.compare, options.renames)
          : Frame();
  WrittenReport written;
  std::vector<Section> sections;
  std::string latex;
  FlagFit tuning, plotting, comparing;
  for (const std::filesystem::path& folder : folders) {
    Results results(folder, options.average, context);
    const bool is_tuned = !options.best.empty() && tuning.add(tuning_fault(results, options.best));
    results.show(choose_settings(results, is_tuned ? options.best : std::vector<std::string>()));
    const bool has_plot = options.plot && plotting.add(custom_plot_fault(results, *options.plot));
    if (options.compare) comparing.add(comparison_fault(results, published));
    const StudyPage page = page_for(results, published);
    Section& section = sections.emplace_back(
        section_of(results, page, has_plot ? &*options.plot : nullptr, written.plot));
    const std::string kind = name_of(results.kind());
    section.anchor = (folders.size() > 1 ? std::to_string(sections.size()) + "-" : "") + kind;
    for (Figure& figure : section.figures) figure.name.insert(0, section.anchor + "-");
    const std::string name = valid_text((folder / "").parent_path().filename());
    if (folders.size() > 1 && name != kind)
      section.heading.insert(std::min(section.heading.find(':'), section.heading.size()),
                             " (" + name + ")");
    if (results.runs == 0 || !(options.latex || is_tuned)) continue;
    std::vector<std::string> measures = page.measures;
    if (results.kind() == StudyKind::kReward) measures.insert(measures.begin(), "return");
    if (!results.rows.numbers(results.rows.all(), "stretch_auc").empty())
      measures.emplace_back("stretch_auc");
    written.tables.push_back(result_rows(results, measures));
    latex += latex_table(results, measures, written.tables.back());
  }
  tuning.require("--best");
  plotting.require("--x, --y and --by");
  comparing.require(options.compare.value_or(""));
  if (options.latex && latex.empty()) throw InputError("--latex", "no run has finished");

  const std::filesystem::path figures =
      out.parent_path() / (out.stem() == "report" ? "figures" : out.stem().string() + "-figures");
  for (const Section& section : sections) {
    std::ranges::copy(section.findings(), std::back_inserter(written.findings));
    for (const Figure& figure : section.figures)
      write_file(written.figures.emplace_back(figures / (figure.name + ".svg")), figure.svg);
  }
  if (options.latex) write_file(*options.latex, std::string(kLatexSignature) + latex);
  write_file(out, report_page(sections, options.average));
  return written;
}

}  // namespace tacit
