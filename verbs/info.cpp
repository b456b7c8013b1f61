#include "tacit/info.h"

#include <fmt/format.h>

#include "host/base/build.h"
#include "host/base/parallel.h"
#include "host/base/text.h"
#include "host/data/maps.h"
#include "host/studies/control/user_privacy.h"
#include "host/studies/reward/guarantee.h"
#include "host/sweep/settings/presets.h"
#include "irl/attack.h"
#include "verbs/kernel_facts.h"
#include "verbs/layout.h"
#include "verbs/values.h"
#include "verbs/verb.h"

namespace tacit {
namespace {

template <class Rows>
Json described(const Rows& table) {
  Json rows = Json::array();
  for (const auto& row : table)
    rows.push_back({{"name", row.name}, {"description", row.description}});
  return rows;
}

Json backends() {
  Json rows = Json::array();
  rows.push_back(
      {{"name", "cpu"},
       {"available", true},
       {"device", fmt::format("{}, {} threads", make_cpu_backend()->device(), thread_count({}))}});
  try {
    rows.push_back(
        {{"name", "cuda"}, {"available", true}, {"device", kept_cuda_backend()->device()}});
  } catch (const NoGpu& cause) {
    rows.push_back({{"name", "cuda"}, {"available", false}, {"device", cause.what()}});
  }
  return rows;
}

Table envs_table() {
  Table table{{"name", "observations", "actions", "max_steps", "parameters", "description"}, {}};
  for (const BuiltInEnv& env : built_in_envs()) {
    const WorldSizes sizes = env.facts.defaults.sizes;
    table.rows.push_back({std::string(env.name), std::int64_t{sizes.observations},
                          sizes.is_continuous ? Value(fmt::format("{} continuous", sizes.actions))
                                              : Value(std::int64_t{sizes.actions}),
                          std::int64_t{env.facts.max_steps}, std::string(env.facts.parameter_names),
                          std::string(env.description)});
  }
  return table;
}

Table env_methods_table() {
  Json rows = described(control_methods());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i]["privacy_unit"] = user_privacy_unit(control_methods()[i], 1);
  return as_table(rows);
}

}  // namespace

InfoResult info() {
  Json learners = described(methods());
  for (std::size_t i = 0; i < methods().size(); ++i)
    learners[i]["privacy_unit"] = privacy_unit(methods()[i]);
  Table maps{{"name", "size", "tiles"}, {}};
  for (const LakeMap& map : built_in_maps()) maps.rows.push_back({map.name, map.size(), map.tiles});
  return {.version = version(),
          .build = build_id(),
          .compilers = compilers(),
          .backends = as_table(backends()),
          .kernels = as_table(kernel_facts()),
          .presets = as_table(described(presets())),
          .methods = as_table(learners),
          .attacks = as_table(described(attacks())),
          .accountants = as_table(described(accountants())),
          .maps = maps,
          .envs = envs_table(),
          .env_methods = env_methods_table()};
}

Table list_settings() {
  Table table{{"study", "key", "default", "accepts", "meaning"}, {}};
  for (const StudyKind kind : {StudyKind::kIdentity, StudyKind::kReward, StudyKind::kControl,
                               StudyKind::kIdentityInEnv, StudyKind::kOffline}) {
    const std::string study =
        name_of(kind) + (kind == StudyKind::kIdentityInEnv ? " with env" : "");
    for (const Setting& setting : settings_table(kind)) {
      table.rows.push_back(
          {study, setting.name, as_value(setting.fallback), setting.accepts(), setting.meaning});
    }
  }
  return table;
}

namespace {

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

Answer run_info(Arguments& given, const Context& /*context*/) {
  return given.has("settings") ? settings_answer(list_settings()) : answer_of(info());
}

}  // namespace

Verb info_verb() {
  return {"info", "List the build, devices, presets, methods and maps", "--settings",
          Option{"settings", Takes::kSwitch, "List every setting, with its default and meaning"},
          run_info};
}

}  // namespace tacit
