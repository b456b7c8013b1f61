#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"

namespace tacit {

Answer answer_of(const AccountRequest& request, const AccountResult& result) {
  Json fields = {{"accountant", request.accountant},
                 {"sample_rate", request.sample_rate},
                 {"steps", request.steps},
                 {"delta", request.delta},
                 {"sigma", result.sigma},
                 {"epsilon", json_number(result.epsilon)},
                 {"privacy_unit", result.privacy_unit}};
  // In full: a sigma that was rounded down for display would overspend.
  Json shown = fields;
  for (const char* name : {"sample_rate", "sigma", "epsilon"}) shown[name] = to_text(shown[name]);
  fields["fallback"] = text_or_null(result.fallback);
  const bool fell_back = !result.fallback.empty();
  return {
      fields,
      format_fields(shown) +
          (fell_back ? "\nThis is the Rényi bound (rdp), since pld could show no smaller ε." : "") +
          "\nε covers adding or removing one sampled record; in tacit's learners, one "
          "transition.\n"};
}

}  // namespace tacit
