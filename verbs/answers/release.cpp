#include "host/base/text_file.h"
#include "verbs/answers/answers.h"
#include "verbs/answers/table.h"
#include "verbs/json_forms.h"

namespace tacit {
namespace {

Answer release_answer(Json fields, const std::optional<std::string>& out) {
  if (out) fields["out"] = valid_text(*out);
  Json shown = fields;
  shown.erase("protect");  // The neighbours say it in words.
  shown.erase("shares");
  return {std::move(fields), format_fields(shown)};
}

}  // namespace

Answer answer_of(const ReleaseRequest& request, const ReleaseResult& result) {
  return release_answer(as_json(result.certificate), request.out);
}

Answer answer_of(const LogReleaseRequest& request, const LogReleaseResult& result) {
  Json fields = as_json(result.certificate);
  fields["states"] = result.states.size();
  return release_answer(std::move(fields), request.out);
}

Answer answer_of(const ReleasePreview& preview) {
  Json fields = {{"sigma", preview.sigma},
                 {"releases", preview.releases},
                 {"return", json_number(preview.mean_return)},
                 {"return_low", json_number(preview.low_return)},
                 {"return_high", json_number(preview.high_return)},
                 {"optimal_return", preview.optimal_return},
                 {"random_return", preview.random_return},
                 {"normalized_return", json_number(preview.normalized_return)}};
  const std::string text = format_fields(fields) + "\n" + wrapped(preview.summary + "\n");
  fields["summary"] = preview.summary;
  return {std::move(fields), text};
}

Answer answer_of(const LearnerCertificate& certificate) {
  const Json fields = as_json(certificate);
  Json numbers = fields;
  std::string sentences;
  for (const char* key : {"covers", "does_not_cover", "neighbours", "public", "mechanism"}) {
    sentences += "\n" + wrapped(key + (": " + to_text(fields[key])), 2);
    numbers.erase(key);
  }
  return {fields, format_fields(numbers) + sentences + "\n"};
}

}  // namespace tacit
