#include "tacit/info.h"

#include <fmt/format.h>

#include "host/base/build.h"
#include "host/base/parallel.h"
#include "host/data/maps.h"
#include "host/studies/control/user_privacy.h"
#include "host/studies/reward/guarantee.h"
#include "host/sweep/settings/presets.h"
#include "irl/attack.h"
#include "verbs/kernel_facts.h"
#include "verbs/values.h"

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
                          std::int64_t{sizes.actions}, std::int64_t{env.facts.max_steps},
                          std::string(env.facts.parameter_names), std::string(env.description)});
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
  for (const StudyKind kind :
       {StudyKind::kIdentity, StudyKind::kReward, StudyKind::kControl, StudyKind::kIdentityInEnv}) {
    const std::string study =
        name_of(kind) + (kind == StudyKind::kIdentityInEnv ? " with env" : "");
    for (const Setting& setting : settings_table(kind)) {
      table.rows.push_back(
          {study, setting.name, as_value(setting.fallback), setting.accepts(), setting.meaning});
    }
  }
  return table;
}

}  // namespace tacit
