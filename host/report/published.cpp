#include "host/report/published.h"

#include "host/base/error.h"
#include "host/data/table/csv.h"
#include "host/data/table/spelling.h"

namespace tacit {

Frame parse_published(std::string_view text, const std::string& file, const Renames& renames) {
  CsvReader csv(text, file, {{"size", "method", "epsilon"}, {renames}});
  const auto word = [&](const char* column) { return name_key(csv.name(*csv.find(column))); };
  Frame frame;
  bool any_figure = false;
  while (csv.next()) {
    Json row = {{"size", word("size")}, {"method", word("method")}, {"epsilon", "inf"}};
    if (word("epsilon") != "inf" && word("epsilon") != "infinity" && word("epsilon") != "∞") {
      row["epsilon"] = csv.number(*csv.find("epsilon"));
      if (row["epsilon"] <= 0) csv.fail("epsilon must be above 0, or inf");
    }
    for (const std::string name : {"l1", "l2", "linf", "sign_changes", "correlation", "return"}) {
      const auto column = csv.find(name);
      if (!column || csv.text(*column).empty()) continue;
      row[name == "return" ? "test_return" : name] = csv.number(*column);
      any_figure = true;
    }
    frame.add(row);
  }
  if (!any_figure) {
    throw InputError(file,
                     "it has no figure under l1, l2, linf, sign_changes, correlation or return");
  }
  return frame;
}

}  // namespace tacit
