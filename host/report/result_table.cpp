#include "host/report/result_table.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/text.h"

namespace tacit {
namespace {

// As text in LaTeX, whatever it holds.
std::string latex_text(std::string_view text) {
  static const std::map<char, const char*> commands = {
      {'\\', R"(\textbackslash{})"}, {'~', R"(\textasciitilde{})"}, {'^', R"(\textasciicircum{})"},
      {'<', R"(\textless{})"},       {'>', R"(\textgreater{})"},    {'|', R"(\textbar{})"},
      {'"', R"(\texttt{"})"}};
  std::string safe;
  for (const char letter : text) {
    if (commands.contains(letter)) {
      safe += commands.at(letter);
    } else if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) {
      safe += {'\\', letter};
    } else if (std::string_view("[*`").find(letter) != std::string_view::npos ||
               (letter == '-' && safe.ends_with('-'))) {
      // The end of the row before would take [ or * for its own, and the others form ligatures.
      safe += {'{', '}', letter};
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return replaced(replaced(safe, "ε", R"($\varepsilon$)"), "λ", R"($\lambda$)");
}

// For the inside of a formula.
std::string latex_number(const std::string& digits) {
  if (const std::size_t power = digits.find('e'); power != std::string::npos) {
    return fmt::format(R"({} \cdot 10^{{{}}})", digits.substr(0, power),
                       std::stoi(digits.substr(power + 1)));
  }
  return replaced(digits, "inf", R"(\infty)");
}

std::string latex_cell(const Json& row, const std::string& column, bool is_measure) {
  const Json cell = row.value(column, Json());
  if (cell.is_null()) return "--";
  if (!is_measure) {
    const bool is_number = cell.is_number() || (column == "epsilon" && cell == "inf");
    return is_number ? "$" + latex_number(fmt::format("{:.12g}", to_double(cell))) + "$"
                     : latex_text(to_text(cell));
  }
  const auto shown = [&](const char* ending) {
    return latex_number(short_number(to_double(row[column + ending])));
  };
  if (row.value(column + "_low", Json()).is_null()) return "$" + shown("") + "$";
  return fmt::format(R"(${}$ {{\footnotesize $[{}, {}]$}})", shown(""), shown("_low"),
                     shown("_high"));
}

std::string latex_heading(const std::string& column) {
  static const std::map<std::string, std::string> known = {{"map", "World"},
                                                           {"env", "World"},
                                                           {"log", "Log"},
                                                           {"users", "Users"},
                                                           {"method", "Method"},
                                                           {"epsilon", "ε"},
                                                           {"privacy_unit", "Protects"},
                                                           {"agent", "Agent"},
                                                           {"penalty", "Penalty"},
                                                           {"lambda", "λ"},
                                                           {"runs", "Runs"},
                                                           {"failed", "Failed"},
                                                           {"return", "Return"},
                                                           {"normalized_return", "Normalised"},
                                                           {"correlation", "Leak"},
                                                           {"speed", "Speed"},
                                                           {"kl_exact", "Leak, nats a step"},
                                                           {"auc", "AUC"},
                                                           {"stretch_auc", "AUC of a stretch"}};
  if (column.starts_with("chance_")) return "Chance";
  return latex_text(known.contains(column) ? known.at(column) : column);
}

Json cell_as_json(const Frame& frame, Frame::Cell cell) {
  if (cell.is_empty()) return {};
  return cell.is_number() ? json_number(cell.number) : Json(frame.text(cell));
}

Rows tabled_rows(const Results& results) {
  return strongest_attack(results.rows, results.choice.reported);
}

}  // namespace

Json result_rows(const Results& results, const std::vector<std::string>& measures) {
  const Frame& frame = results.rows;
  const Rows all = tabled_rows(results);
  const auto any_has = [&](const std::string& column) {
    return std::ranges::any_of(all, [&](auto row) { return !frame.cell(row, column).is_empty(); });
  };
  std::vector<std::string> names = results.task_columns;
  if (const auto epsilon = std::ranges::find(names, "epsilon"); epsilon != names.end())
    names.insert(epsilon + 1, "privacy_unit");
  Json rows = Json::array();
  for (const auto& [key, own] : frame.group(all, names)) {
    results.context.stop.throw_if_requested();
    Json row;
    for (std::size_t i = 0; i < names.size(); ++i) row[names[i]] = cell_as_json(frame, key[i]);
    row.update({{"runs", own.size()}, {"failed", results.failed_runs(own)}});
    for (const std::string& measure : measures) {
      const Estimate estimate = results.estimate(own, measure);
      row.update({{measure, json_number(estimate.value)},
                  {measure + "_low", json_number(estimate.low)},
                  {measure + "_high", json_number(estimate.high)}});
      if (const std::string chance = "chance_" + measure; any_has(chance))
        row[chance] = json_number(results.average_of(own, chance));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string latex_table(const Results& results, const std::vector<std::string>& measures,
                        const Json& rows) {
  const bool any_failed =
      std::ranges::any_of(rows, [](const Json& row) { return row["failed"] > 0; });
  std::vector<std::string> columns;
  for (const auto& cell : rows.at(0).items()) {
    if (cell.key() == "runs") break;
    columns.push_back(cell.key());
  }
  const std::size_t names = columns.size();
  columns.emplace_back("runs");
  if (any_failed) columns.emplace_back("failed");
  for (const std::string& measure : measures) {
    columns.push_back(measure);
    if (rows[0].contains("chance_" + measure)) columns.push_back("chance_" + measure);
  }

  std::string caption =
      fmt::format("{} over the seeds, with 95% intervals where the runs differ.",
                  results.average == Average::kMean ? "Means" : "Interquartile means");
  const Rows all = tabled_rows(results);
  if (const std::string attack = results.rows.text(all[0], "attack"); !attack.empty())
    caption +=
        " The leak is the correlation of the true reward with that of the attack " + attack + ".";
  for (const Trainer& trainer : results.trainers) {
    if (trainer.takes_epsilon) caption += " The ε of " + trainer.name + " is its author's claim.";
  }
  if (results.is_in_car()) caption += " The row of agent a is the chance level.";
  if (!results.choice.tuned.empty())
    caption += " " + results.choice.remarks.front() + " " + results.choice.remarks.back();
  if (results.runs < results.experiment->runs())
    caption +=
        fmt::format(" Only {} of {} runs were made.", results.runs, results.experiment->runs());
  caption += " Of all that is averaged here: " + results.tally(all);

  std::vector<std::string> cells(columns.size());
  std::ranges::transform(columns, cells.begin(), latex_heading);
  std::string text = fmt::format(
      "\\begin{{table}}\n\\centering\\small\n\\caption{{{}}}\n\\begin{{tabular}}{{{}{}}}\n"
      "\\toprule\n{} \\\\\n",
      latex_text(caption), std::string(names, 'l'), std::string(columns.size() - names, 'r'),
      fmt::join(cells, " & "));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rows[i].front() != rows[i - 1].front()) text += "\\midrule\n";
    for (std::size_t column = 0; column < columns.size(); ++column)
      cells[column] = latex_cell(rows[i], columns[column], column > names + (any_failed ? 1 : 0));
    text += fmt::format("{} \\\\\n", fmt::join(cells, " & "));
  }
  return text + "\\bottomrule\n\\end{tabular}\n\\end{table}\n";
}

}  // namespace tacit
