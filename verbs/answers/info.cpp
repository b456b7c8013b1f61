#include <fmt/format.h>

#include "host/base/text.h"
#include "verbs/answers/answers.h"
#include "verbs/answers/table.h"
#include "verbs/values.h"

namespace tacit {

Answer answer_of(const InfoResult& result) {
  Json fields = {
      {"version", result.version}, {"build", result.build}, {"compilers", result.compilers}};
  Json tables = {{"backends", as_rows(result.backends)},
                 {"kernels", as_rows(result.kernels)},
                 {"presets", as_rows(result.presets)},
                 {"methods", as_rows(result.methods)},
                 {"attacks", as_rows(result.attacks)},
                 {"accountants", as_rows(result.accountants)},
                 {"maps", as_rows(result.maps)},
                 {"envs", as_rows(result.envs)},
                 {"env_methods", as_rows(result.env_methods)}};
  std::string text = format_fields(fields);
  fields.update(tables);
  for (Json& map : tables["maps"]) map.erase("tiles");
  for (const auto& table : tables.items())
    text += fmt::format("\n# {}\n{}", table.key(), format_table(table.value()));
  return {std::move(fields), text};
}

// The text is TOML, so that a line can be pasted into a study.
Answer settings_answer(const Table& settings) {
  const Json rows = as_rows(settings);
  std::string text;
  Json study;
  for (const Json& row : rows) {
    if (std::exchange(study, row["study"]) != row["study"])
      text += fmt::format("{}study = \"{}\"\n", text.empty() ? "" : "\n",
                          split(to_text(study), ' ')[0]);
    const Json& value = row["default"];
    const std::string key = to_text(row["key"]);
    // A world's parameter has its default in the world.
    const std::string line =
        value.is_null() ? "# \"" + key + "\" = ..."
                        : key + " = " + (value.is_string() ? value.dump() : to_text(value));
    text += fmt::format("\n# {}\n# Takes {}.\n{}\n", to_text(row["meaning"]),
                        to_text(row["accepts"]), line);
  }
  return {{{"settings", rows}}, text};
}

}  // namespace tacit
