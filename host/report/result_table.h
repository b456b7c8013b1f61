// A study's results with a row for each world, method, ε and setting, as numbers and as LaTeX.
#pragma once

#include "host/report/results.h"

namespace tacit {

// Each row has the cells that name it, `runs` and `failed`, and each measure with its 95% interval
// as NAME, NAME_low and NAME_high. A measure that has a chance level also has chance_NAME.
Json result_rows(const Results& results, const std::vector<std::string>& measures);

// Those rows as a booktabs table.
std::string latex_table(const Results& results, const std::vector<std::string>& measures,
                        const Json& rows);

// How a file of such tables begins, by which it may be replaced.
constexpr std::string_view kLatexSignature =
    "% A table of tacit's. It needs \\usepackage{booktabs}.\n";

}  // namespace tacit
