#include "answers/answers.h"
#include "answers/table.h"

namespace tacit {

Answer answer_of(const AccountRequest& request, const AccountResult& result) {
  const Json fields = {{"accountant", request.accountant},
                       {"sample_rate", request.sample_rate},
                       {"steps", request.steps},
                       {"delta", request.delta},
                       {"sigma", result.sigma},
                       {"epsilon", json_number(result.epsilon)},
                       {"privacy_unit", result.privacy_unit}};
  // In full: a sigma that was rounded down for display would overspend.
  Json shown = fields;
  for (const char* name : {"sample_rate", "sigma", "epsilon"}) shown[name] = to_text(shown[name]);
  return {fields, format_fields(shown) +
                      "\nε covers adding or removing one sampled record; in tacit's learners, one "
                      "transition.\n"};
}

}  // namespace tacit
