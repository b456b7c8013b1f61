#include "verbs/recovered_weights.h"

#include <fmt/format.h>

#include "verbs/layout.h"

namespace tacit {

void add_weights(Json& answer, const RecoveredWeights& weights) {
  if (weights.names.empty()) return;
  for (std::size_t part = 0; part < weights.names.size(); ++part)
    answer["weights"][weights.names[part]] = json_number(weights.recovered[part]);
  answer.update({{"weights_have_scale", weights.has_scale},
                 {"cosine", json_number(weights.cosine)},
                 {"chance_cosine", json_number(weights.chance_cosine)}});
}

std::string format_weights(const RecoveredWeights& weights) {
  if (weights.names.empty()) return {};
  Json rows = Json::array();
  for (std::size_t part = 0; part < weights.names.size(); ++part) {
    rows.push_back({{"part", weights.names[part]},
                    {"true_weight", weights.truth[part]},
                    {"recovered", json_number(weights.recovered[part])}});
  }
  return format_table(rows) +
         wrapped(
             fmt::format("With each weight scaled by its part's size, their cosine is {:.2f}, "
                         "where chance gives {:.2f}.{}\n\n",
                         weights.cosine, weights.chance_cosine,
                         weights.has_scale
                             ? ""
                             : " The attack finds only the weights' ratios, and not their scale."));
}

}  // namespace tacit
