#include "verbs/verb.h"

namespace tacit {

// Each is defined in the file of its name; demo and merge are with sweep.
Verb demo_verb(), sweep_verb(), report_verb(), merge_verb(), train_verb(), check_verb(),
    attack_verb(), audit_verb(), release_verb(), hide_verb(), eavesdrop_verb(), account_verb(),
    info_verb();

const std::vector<Verb>& verbs() {
  static const std::vector<Verb> all = {
      demo_verb(),      sweep_verb(),   report_verb(), merge_verb(),   train_verb(),
      check_verb(),     attack_verb(),  audit_verb(),  release_verb(), hide_verb(),
      eavesdrop_verb(), account_verb(), info_verb()};
  return all;
}

}  // namespace tacit
