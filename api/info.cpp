#include "tacit/info.h"

#include <fmt/format.h>

#include "api/kernel_facts.h"
#include "api/values.h"
#include "host/base/build.h"
#include "host/base/parallel.h"
#include "host/input/maps.h"
#include "host/reward/guarantee.h"
#include "host/settings/presets.h"
#include "irl/attack.h"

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
        {{"name", "cuda"}, {"available", true}, {"device", make_cuda_backend()->device()}});
  } catch (const NoGpu& cause) {
    rows.push_back({{"name", "cuda"}, {"available", false}, {"device", cause.what()}});
  }
  return rows;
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
          .maps = maps};
}

Table list_settings() {
  Table table{{"study", "key", "default", "accepts", "meaning"}, {}};
  for (const StudyKind kind : {StudyKind::kIdentity, StudyKind::kReward}) {
    for (const Setting& setting : settings_table(kind)) {
      table.rows.push_back({name_of(kind), setting.name, as_value(setting.fallback),
                            setting.accepts(), setting.meaning});
    }
  }
  return table;
}

}  // namespace tacit
