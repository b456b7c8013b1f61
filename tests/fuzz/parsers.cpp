#include "tests/fuzz/parsers.h"

#include <array>
#include <cmath>
#include <numeric>

#include "host/base/error.h"
#include "host/base/text_file.h"
#include "host/data/map_parser.h"
#include "host/data/policy_file.h"
#include "host/data/policy_input.h"
#include "host/data/table/table_source.h"
#include "host/data/traces/trajectory_file.h"
#include "host/report/published.h"
#include "host/sweep/settings/study_file.h"

namespace tacit::test {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kSampleMdp =
    "title\nstate;action;next_state;probability;reward;terminal;start\n"
    "a;go;b;0,5;1;no;1\na;go;a;0,5;-2;yes;1\n\"a\";stay;a;1;0;0;1\nb;go;c;1;3;1;0\nb;stay;b;1;0;0;"
    "0\n";

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void fuzz_maps(const std::string& text) {
  for (const LakeMap& map : parse_maps(text, "m", "f")) {
    expect(map.width > 0 && map.tiles.size() % map.width == 0, "a map is ragged");
    expect(map.tiles.find_first_not_of(kTiles) == std::string::npos, "a tile is unknown");
    expect(map.tiles.find('S') != std::string::npos, "a map has no start");
  }
}

void fuzz_mdp(const std::string& text) {
  const MdpFile file = parse_mdp(text, "m", "f");
  const Mdp& mdp = file.mdp;
  expect(std::abs(std::accumulate(mdp.start().begin(), mdp.start().end(), 0.0) - 1) < 1e-9,
         "the starts do not sum to 1");
  for (int row = 0; row < mdp.states() * mdp.actions(); ++row) {
    const int state = row / mdp.actions();
    double sum = mdp.offers(state, row % mdp.actions()) ? 0 : 1;
    for (const Successor& outcome : mdp.outcomes(state, row % mdp.actions())) {
      expect(outcome.next >= 0 && outcome.next < mdp.states() && std::isfinite(outcome.reward),
             "an outcome is unsound");
      sum += outcome.probability;
    }
    expect(std::abs(sum - 1) < 1e-9, "a row does not sum to 1");
    expect(mdp.start()[state] == 0 || !mdp.is_terminal(state), "a start is terminal");
  }
  for (const std::vector<double>& part : file.parts)
    expect(part.size() == mdp.all_outcomes().size(), "a part does not fit the outcomes");
}

const MdpFile& sample_world() {
  static const MdpFile world = parse_mdp(kSampleMdp, "m", "f");
  return world;
}

void expect_sound(const SeenPolicy& seen) {
  const MdpFile& world = sample_world();
  expect(std::ssize(seen.policy) == world.mdp.states(), "a state has no action");
  for (const int action : seen.policy) expect(action == 0 || action == 1, "an action is unknown");
  for (const double chance : seen.probabilities)
    expect(chance >= 0 && chance <= 1, "a chance is unsound");
  for (const double value : seen.q_values) expect(std::isfinite(value), "a Q-value is not finite");
}

template <TableKind Kind>
void fuzz_table(const std::string& text) {
  expect_sound(read_policy({text, "f"}, Kind, sample_world().mdp, sample_world().names));
}

// The text has lost the magic number's first byte, which is not UTF-8.
void fuzz_npy(const std::string& text) {
  expect_sound(from_npy(parse_npy("\x93" + text, "f"), TableKind::kLogits, sample_world().mdp,
                        sample_world().names, "f"));
}

void fuzz_trajectories(const std::string& text) {
  const Trajectories read = read_trajectories({text, "f"});
  for (const Trajectories::Episode& episode : read.episodes) {
    expect(!episode.transitions.empty(), "an episode is empty");
    expect((episode.transitions.back() + 2) * read.variables.size() <= read.observations.size(),
           "a transition has no end");
  }
}

void fuzz_study(const std::string& text) {
  const Study study = parse_study(text, "f", {});
  const Json described = study.describe();
  if (study.settings.kind() == StudyKind::kReward) return;
  expect(restore_study(described, "f").describe() == described, "a study does not restore");
}

void fuzz_override(const std::string& text) {
  Settings settings(StudyKind::kReward);
  apply_overrides(settings, parse_assignments({&text, 1}));
}

}  // namespace

std::span<const FuzzedParser> fuzzed_parsers() {
  static constexpr std::array kParsers = {
      FuzzedParser{"map", "M = {'a': ['SF',\n'FG'], \"b\": [['S']]}", fuzz_maps},
      FuzzedParser{"mdp", kSampleMdp, fuzz_mdp},
      FuzzedParser{"mdp-parts",
                   "s,a,s_next,p,reward:x,reward:y\n0,u,1,1,2,0\n0,v,0,0,1,1\n1,v,2,1,0,-3\n",
                   fuzz_mdp},
      FuzzedParser{"watched", "episode,state,action\n0,a,go\n0,b,stay\n0,b,go\n0,c,\n",
                   fuzz_table<TableKind::kVisits>},
      FuzzedParser{"policy", ",state,p_go,stay\n0,a,0.25,0.75\n1,B,1,0\n",
                   fuzz_table<TableKind::kProbabilities>},
      FuzzedParser{"q-values", "state\taction\tq\na\tgo\t1\na\tstay\t2\nb\tgo\t-1e3\nb\tstay\t0\n",
                   fuzz_table<TableKind::kQValues>},
      FuzzedParser{"logits", "state,go,stay\na,-inf,2\nb,0.5,-3\n", fuzz_table<TableKind::kLogits>},
      FuzzedParser{
          "npy",
          "NUMPY\1\0009\0{'descr': '<f2', 'fortran_order': True, 'shape': (3, 2)}\nA<B=C>D?E@FA"sv,
          fuzz_npy},
      FuzzedParser{"trajectories", "episode,step,x,v\n0,1,0.5,1\n0,0,2,3\n1,0,1,1\n1,1,2,2\n",
                   fuzz_trajectories},
      FuzzedParser{"published", "size,method,epsilon,l2\n5x5,vi,inf,1.2\n5x5,vi,0.1,1\n",
                   [](const std::string& text) { parse_published(text, "f"); }},
      FuzzedParser{"study",
                   "study = 'identity'\nlambdas = [0, 1e3]\n[grid]\n'dqn.hidden' = [[8], [4, 2]]\n",
                   fuzz_study},
      FuzzedParser{"override", "dqn={hidden=[8, 4], rate=0.5}", fuzz_override},
  };
  return kParsers;
}

bool fuzz_one(const FuzzedParser& parser, const std::string& bytes) {
  try {
    parser.parse(valid_text(bytes));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace tacit::test
