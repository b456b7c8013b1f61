// MDPs, policies, Q-values and trajectories, in the forms that people save them in.
#include <doctest/doctest.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/policy_file.h"
#include "host/data/table/table_source.h"
#include "host/data/traces/trajectory_file.h"
#include "host/worlds/finite_world.h"
#include "tests/support/lakes.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tasks.h"

using namespace tacit;
using doctest::Contains;

namespace {

std::string as_read(const std::string& bytes) {
  const test::ScratchFolder folder;
  folder.write("f", bytes);
  return read_text(folder.path("f"));
}

std::string in_utf16(const std::string& ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii)
    bytes += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return bytes;
}

// Rewrites each row's cells. The header is row 0.
template <class Change>
std::string with_rows(const std::string& text, Change change) {
  std::string result;
  int row = 0;
  for (const std::string_view line : split(trim(text), '\n')) {
    const auto views = split(line, ',');
    std::vector<std::string> cells(views.begin(), views.end());
    change(cells, row++);
    for (const std::string& cell : cells) result += cell + ',';
    result.back() = '\n';
  }
  return result;
}

std::vector<std::string> saved_forms(const std::string& text) {
  std::string upper = text;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  const std::string european = replaced(replaced(text, ",", ";"), ".", ",");
  const auto indexed = [&](const char* name) {
    return with_rows(text, [&](auto& cells, int row) {
      cells.insert(cells.begin(), row == 0 ? name : std::to_string(row - 1));
    });
  };
  const auto each_cell = [&](auto change) {
    return with_rows(text, [&](auto& cells, int row) {
      for (std::string& cell : cells) cell = change(cell, row);
    });
  };
  std::vector<std::string> forms = {
      "\xEF\xBB\xBF" + text,
      in_utf16(replaced(replaced(text, ",", "\t"), "\n", "\r\n"), false),
      in_utf16(text, true),
      replaced(text, "\n", "\r"),
      european,
      "sep=;\n" + european,
      replaced(text, ",", "  "),
      upper,
      replaced(text, ",", " ,\xC2\xA0 "),
      replaced(text, "\n", "\n\n,,\n"),
      replaced(text, "\n", ",\n"),
      "My state and episode \"table\n,,\n" + text,
      "# " + text,
      indexed(""),
      indexed("Unnamed: 0"),
      with_rows(text, [](auto& cells, int /*row*/) { std::reverse(cells.begin(), cells.end()); }),
      each_cell([](const std::string& cell, int /*row*/) {
        return '"' + replaced(cell, ".", ",") + '"';
      }),
      each_cell([](const std::string& cell, int /*row*/) {
        return cell.find_first_not_of("0123456789") == std::string::npos ? cell + ".0" : cell;
      })};
  for (std::string& form : forms) form = as_read(form);
  return forms;
}

const std::string& errand() {
  static const std::string text =
      "state,action,next_state,probability,reward,terminal,start\n"
      "home,0,shop,0.5,1,false,3\nhome,0,shop,0.25,4,false,3\nhome,0,home,0.25,-1.5,true,3\n"
      "home,1,park,1,0,false,3\nshop,0,home,1,2,false,1\nshop,1,shop,1,0,false,1\n";
  return text;
}

}  // namespace

TEST_CASE("an MDP file merges repeated rows, and ends episodes where it says") {
  const MdpFile file = parse_mdp(errand(), "errand", "f");
  CHECK(file.names.states == std::vector<std::string>{"home", "shop", "park"});
  CHECK(file.names.copied == std::vector{0});
  CHECK(file.mdp.start() == std::vector{0.75, 0.25, 0.0, 0.0});
  CHECK(file.mdp.outcomes(0, 0)[0].reward == 2);
  // V(home) = 1.125 + 0.375 V(shop), and V(shop) = 2 + 0.5 V(home).
  const Plan plan = value_iteration(file.mdp.with_discount(0.5));
  CHECK(plan.values[0] == doctest::Approx(1.875 / 0.8125));
  CHECK(FiniteWorld::hash_contents(parse_mdp(format_mdp(file.mdp, file.names), "", "f").mdp).low ==
        FiniteWorld::hash_contents(file.mdp).low);
}

TEST_CASE("a lake written as an MDP file has the same returns and LP optimum") {
  for (const test::ReferenceLake& lake : test::reference_lakes()) {
    const FiniteWorld map({lake.map}, lake.rules);
    const FiniteWorld file(
        {{}, std::make_shared<MdpFile>(parse_mdp(format_mdp(map.mdp, map.names), "", "f"))},
        lake.rules);
    CHECK(file.optimal_return ==
          doctest::Approx(to_double(lake.expected["optimal_return"])).epsilon(1e-9));
    CHECK(file.random_return ==
          doctest::Approx(to_double(lake.expected["random_return"])).epsilon(1e-9));
    for (const Attack& attack : attacks().first(3)) {
      CHECK(attack.run(file.mdp, {map.optimum.policy}, {}).objective ==
            doctest::Approx(attack.run(map.mdp, {map.optimum.policy}, {}).objective));
    }
  }
}

TEST_CASE("a part is replaced wherever it stands, and not in what replaced it") {
  CHECK(replaced("a,b,,c,", ",", ", ") == "a, b, , c, ");
  CHECK(replaced("aaa", "aa", "") == "a");
  CHECK(replaced("abc", "", "x") == "abc");
}

TEST_CASE("every kind of table reads the same in each form") {
  const MdpFile world = parse_mdp(errand(), "", "f");
  const auto same = [&](const std::string& text, auto read) {
    const auto expected = read(text);
    for (const std::string& form : saved_forms(text)) {
      CAPTURE(form);
      CHECK((read(form) == expected));
    }
  };
  same(errand(), [](const std::string& text) {
    return FiniteWorld::hash_contents(parse_mdp(text, "", "f").mdp).low;
  });
  for (const char* policy :
       {"state,action\nshop,1\nhome,0\n", "state,0,1\nhome,0.25,0.75\nshop,1,0\n",
        "state,action,probability\nhome,0,0.5\nhome,1,0.5\nshop,1,1\n"}) {
    same(policy, [&](const std::string& text) {
      return read_policy({text, "f"}, TableKind::kProbabilities, world.mdp, world.names);
    });
  }
  same("state,q_0,q_1\nhome,1.5,-2\nshop,0,7\npark,0,0\n", [&](const std::string& text) {
    return read_policy({text, "f"}, TableKind::kQValues, world.mdp, world.names);
  });
  same("episode,step,x,v\n0,0,0.5,1\n0,1,2,-3\n1,0,4,5\n1,1,6,7.25\n", [](const std::string& text) {
    const Trajectories read = read_trajectories({text, "f"});
    return std::tuple(read.variables, read.observations, read.episodes.size());
  });
}

TEST_CASE("watched steps count once each, however many batches they fill") {
  const FiniteWorld lake({LakeMap{"", 2, "SFFG"}}, {});
  std::string text = "state,action\n";
  // Whole batches of these have no step, since state 3 is the goal.
  for (int row = 0; row < 10'000; ++row) text += "3,up\n";
  for (int row = 0; row < 10'000; ++row) text += row % 4 == 0 ? "0,down\n1,\n" : "0,right\n";
  const SeenPolicy seen =
      read_policy({text + "2,up\n", "f"}, TableKind::kVisits, lake.mdp, lake.names);
  CHECK(seen.visits == std::vector<double>{10'000, 0, 1, 0});
  CHECK((seen.probabilities[1] == 0.25 && seen.probabilities[2] == 0.75));
}

TEST_CASE("a lake's policy reads by number or by name, in any order") {
  const FiniteWorld lake({LakeMap{"", 2, "SFFG"}}, {});
  const auto read = [&](const std::string& text) {
    return read_policy({text, "p"}, TableKind::kProbabilities, lake.mdp, lake.names);
  };
  const SeenPolicy policy{{2, 1, 3, 0}};
  CHECK((read(format_policy(policy.policy, lake.names)) == policy));
  CHECK((read("Action, State\nUP,2\n\n\"right\",0\n1.0,1\n") == policy));
  CHECK((read("# state action\n0.00e+00 2.00e+00\n1.00e+00 1.00e+00\n2E+00 3E+00\n") == policy));
  CHECK((read("state,Up,P(down),p_left,a2\n0,0,0,0,1\n1,0,1,0,0\n2,1,0,0,0\n3,,,,\n") == policy));
  const auto refuses = [&](const char* text, const char* message) {
    CHECK_THROWS_WITH_AS(read(text), Contains(message), InputError);
  };
  refuses("0,1\n", "p:1: no header has the column state");
  refuses("state,move\n", "p:1: beside 'state', the header needs 'action', or a column for each");
  refuses("state,action\n0,4\n", "p:2: action '4' is not one of this world's");
  refuses("state,action\n,1\n", "p:2: column 'state' is empty");
  refuses("state,action\n4,0\n", "p:2: state '4'");
  refuses("state,action\n0,1\n0,2\n", "p:3: state 0 was already given on line 2");
  refuses("state,action\n3,1\n", "p: it gives no state in which the agent has to act");
  const SeenPolicy partial = read("state,action\n0,1\n1,1\n");
  CHECK(partial.missing == std::vector{2});
  CHECK((read("state,0,1,2,3\n0,0,1,0,0\n1,0,1,0,0\n2,0,0,0,0\n") == partial));
  CHECK((partial.probabilities[1] == 1 && partial.probabilities[8] == 0.25));
  refuses("state,0,1,2,3\n0,1,0,0,0\n1,0.5,0.4,0,0\n2,1,0,0,0\n",
          "p:3: the probabilities of state 1 sum to 0.9");
}

TEST_CASE("a bad or ambiguous table names the file, the line and the cause") {
  const auto refuses = [](const std::string& from, const std::string& to, const char* message) {
    CHECK_THROWS_WITH_AS(parse_mdp(replaced(errand(), from, to), "", "f"), Contains(message),
                         InputError);
  };
  refuses("0.5,1", "0.4,1",
          "f:2: the probabilities of state 'home' and action '0' sum to 0.9, not 1");
  refuses("shop,1,shop", "shop,0,shop",
          "f:6: the probabilities of state 'shop' and action '0' sum to 2");
  refuses("shop,0,home,1,2,false,1\nshop,1,shop,1,", "shop,1,shop,0,",
          "f: state 'shop' is a start, but all its probabilities are 0");
  refuses("reward", "cost", "f:1: the header needs the column reward");
  refuses("terminal,start", "done,terminated",
          "two columns mean 'terminal': 'done' and 'terminated'");
  refuses("0.5,1", "-0.5,1", "f:2: state 'home' and action '0' have the negative probability");
  refuses("-1.5", "nan", "f:4: column 'reward' needs a finite number, and has 'nan'");
  refuses("-1.5", "-1,5", "f:4: this row has 8 cells, and the header has 7; a decimal comma needs");
  refuses("-1.5", "\"1,500\"", "f:4: '1,500' and line 2's '0.5' use different decimal marks");
  refuses("-1.5", "\"1", "f:4: a quote opens here and is never closed");
  refuses("true", "maybe", "f:4: column 'terminal' needs true, false, 1 or 0");
  refuses("true,3", "true,2", "f:4: state 'home' has the start weight 2 here, and 3 on line 3");
  refuses("terminal", "termnal", "f:1: unknown column 'termnal'; did you mean 'terminal'?");
  refuses("terminal", "Reward", "f:1: two columns are named 'reward'");
  refuses("next_state", "next",
          "f:1: it has no column next_state. If one of its other columns ('next')");
  CHECK_THROWS_WITH_AS(read_trajectories({"episode\tx\n0\t1,250\n", "f"}),
                       Contains("f:2: '1,250' is ambiguous"), InputError);
  CHECK_THROWS_WITH_AS(read_trajectories({"episode,step,x\n0,1,0\n0,1,5\n", "f"}),
                       Contains("f:3: step 1 of episode '0' was already given on line 2"),
                       InputError);
  CHECK_THROWS_WITH_AS(as_read(std::string("a\0b\0", 4)), Contains("--encoding"), InputError);
}

TEST_CASE("trajectories are put in order of step, and a gap is no transition") {
  const Trajectories read =
      read_trajectories({"episode,step,x\na,2,2\nb,0,7\na,0,0\na,1,1\na,5,5\na,6,6\n", "f"});
  CHECK(read.observations == std::vector{0.0, 1.0, 2.0, 5.0, 6.0, 7.0});
  REQUIRE(read.episodes.size() == 1);
  CHECK(read.episodes[0].transitions == std::vector<std::size_t>{0, 1, 3});
}

TEST_CASE("a trace needs no episode column, and labels are no state variables") {
  for (const char* text :
       {"load\n1.5\n2\n3\n", "Meter readings\n\nLoad,\n1.5,\n2,\n3,\n",
        "user;load\nann;1,5\nann;2\nann;3\n", "episode_id load\n7 1.5\n7 2\n7 3\n"}) {
    const Trajectories read = read_trajectories({text, "f"});
    CHECK(read.variables == std::vector<std::string>{"load"});
    CHECK((read.observations == std::vector{1.5, 2.0, 3.0} && read.episodes.size() == 1));
  }
  CHECK_THROWS_WITH_AS(read_trajectories({"1,2\n3,4\n", "f"}), Contains("f:1: no header"),
                       InputError);
}

TEST_CASE("a large, well connected MDP is solved to the Bellman equation") {
  const Mdp mdp = test::random_mdp(4000, 3, 1);
  const Plan plan = value_iteration(mdp);
  const std::vector<double> q = q_table(mdp, plan.values);
  double worst = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    worst = std::max(
        worst, std::abs(*std::max_element(&q[3 * state], &q[3 * state] + 3) - plan.values[state]));
  }
  CHECK(worst < 1e-9);
}
