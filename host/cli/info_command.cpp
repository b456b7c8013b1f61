// tacit info.
#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/cli/kernel_facts.h"
#include "host/input/maps.h"
#include "host/results/build.h"
#include "host/results/table.h"
#include "host/reward/guarantee.h"
#include "host/schedule/scheduler.h"
#include "host/study/presets.h"

namespace tacit {
namespace {

template <class Table>
Json described(const Table& table) {
  Json rows = Json::array();
  for (const auto& row : table)
    rows.push_back({{"name", row.name}, {"description", row.description}});
  return rows;
}

Json backends() {
  Json rows = Json::array();
  rows.push_back({{"name", "cpu"},
                  {"available", true},
                  {"device", fmt::format("{}, {} threads", make_cpu_backend()->device(),
                                         available_threads())}});
  try {
    rows.push_back(
        {{"name", "cuda"}, {"available", true}, {"device", make_cuda_backend()->device()}});
  } catch (const NoGpu& cause) {
    rows.push_back({{"name", "cuda"}, {"available", false}, {"device", cause.what()}});
  }
  return rows;
}

void show_overview(bool as_json) {
  const Json build = {{"version", version()}, {"build", build_id()}, {"compilers", compilers()}};
  Json tables = {{"backends", backends()},          {"kernels", kernel_facts()},
                 {"presets", described(presets())}, {"methods", described(methods())},
                 {"attacks", described(attacks())}, {"accountants", described(accountants())}};
  for (std::size_t i = 0; i < methods().size(); ++i) {
    tables["methods"][i]["privacy_unit"] = privacy_unit(methods()[i]);
  }
  for (const LakeMap& map : built_in_maps()) {
    tables["maps"].push_back({{"name", map.name}, {"size", map.size()}, {"tiles", map.tiles}});
  }
  if (as_json) {
    Json answer = build;
    answer.update(tables);
    return print_json(answer);
  }
  for (Json& map : tables["maps"]) map.erase("tiles");
  print(format_fields(build));
  for (const auto& table : tables.items()) {
    print(fmt::format("\n# {}\n{}", table.key(), format_table(table.value())));
  }
}

// Without --json this is TOML, so that a line can be pasted into a study.
void show_settings(bool as_json) {
  Json answer;
  std::string text;
  for (const StudyKind kind : {StudyKind::kIdentity, StudyKind::kReward}) {
    text += fmt::format("{}study = \"{}\"\n", text.empty() ? "" : "\n", name_of(kind));
    for (const Setting& setting : settings_table(kind)) {
      const Json& value = setting.fallback;
      answer["settings"].push_back({{"study", name_of(kind)},
                                    {"key", setting.name},
                                    {"default", value},
                                    {"accepts", setting.accepts()},
                                    {"meaning", setting.meaning}});
      text += fmt::format("\n# {}\n# Takes {}.\n{} = {}\n", setting.meaning, setting.accepts(),
                          setting.name, value.is_string() ? dump(value) : to_text(value));
    }
  }
  as_json ? print_json(answer) : print(text);
}

}  // namespace

int run_info_command(const InfoFlags& flags) {
  flags.settings ? show_settings(flags.json) : show_overview(flags.json);
  return 0;
}

}  // namespace tacit
