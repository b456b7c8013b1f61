// tacit info.

#include <fmt/format.h>

#include "api/values.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/table.h"
#include "host/base/text.h"
#include "tacit/info.h"

namespace tacit {
namespace {

void show_overview(bool as_json) {
  const InfoResult result = info();
  Json build = {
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
  if (as_json) {
    build.update(tables);
    return print_json(build);
  }
  for (Json& map : tables["maps"]) map.erase("tiles");
  print(format_fields(build));
  for (const auto& table : tables.items())
    print(fmt::format("\n# {}\n{}", table.key(), format_table(table.value())));
}

// Without --json this is TOML, so that a line can be pasted into a study.
void show_settings(bool as_json) {
  const Json rows = as_rows(list_settings());
  if (as_json) return print_json({{"settings", rows}});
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
  print(text);
}

}  // namespace

void run_info_command(const InfoFlags& flags) {
  flags.settings ? show_settings(flags.json) : show_overview(flags.json);
}

}  // namespace tacit
