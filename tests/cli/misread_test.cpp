// Input that could be misread, or that is at a limit.
#include <random>

#include <fmt/format.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct Reader : Terminal {
  static std::string train(const std::string& file) {
    return "tacit train --method vi --mdp" + case_file(file);
  }
  double return_of(const std::string& command) const {
    return to_double(answer(command)["return"]);
  }
  void remarks(const std::string& command, const char* words) const {
    const Finished finished = run(command);
    INFO(command, "\n", finished.err);
    CHECK(finished.status == 0);
    CHECK(says(replaced(finished.err, "\n", " "), words));
  }
};

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Reader, "what R and spreadsheets write gives the result of a clean file") {
  const double clean = return_of(train("town.csv"));
  CHECK(clean == doctest::Approx(1219.4).epsilon(1e-4));
  for (const char* file : {"town-percent.csv", "town-from-r.csv", "town-is-done.csv"})
    CHECK(return_of(train(file)) == clean);
  run("sed 's/false/F/; s/true/T/; s/next_state/next.state/'" + case_file("town.csv") + " >r.csv");
  CHECK(return_of("tacit train --method vi --mdp r.csv") == clean);
  CHECK_FALSE(says(run(train("town.csv")).err, "Warning"));

  // A bare decimal comma must not pass for a row name.
  write("comma.csv", "state,action,next_state,probability,reward\n1,0,1,1,0,5\n1,1,1,1,2\n");
  refuses("tacit train --method vi --mdp comma.csv", "comma.csv:2: this row has 6 cells");

  write("plain.txt", "SFH\nFFG\n");
  for (const char* text :
       {"S,F,H\nF,F,G\n,,\n", "S;F;H\nF;F;G", "\"S\",\"F\",\"H\"\n\"F\",\"F\",\"G\""}) {
    write("cells.csv", text);
    CHECK(return_of("tacit train --method vi --map cells.csv") ==
          return_of("tacit train --method vi --map plain.txt"));
  }
}

TEST_CASE_FIXTURE(Reader, "tacit says what it read, and warns of near misses") {
  remarks(train("town-misspelt.csv"), "the next state 'prak' has no rows");
  remarks(train("town-misspelt.csv"), "Did you mean 'park'?");
  remarks(train("town-numpy-tuples.csv"), "No move leads to a state with rows, such as '(0, 0)'");
  remarks("head -4" + case_file("town.csv") + " >cut.csv; tacit train --method vi --mdp cut.csv",
          "cut.csv:3: the next state 'shop' has no rows");
  write("notes.csv",
        "state,action,next_state,probability,reward,Over?\ns1,x,s2,1,1,no\ns1,y,s1,1,0,no\ns2,x,s3,"
        "1,1,yes\n");
  const std::string notes = "tacit train --method vi --mdp notes.csv";
  remarks(notes, "ignored the column 'Over?'");
  remarks(notes,
          "3 states, 2 actions and 3 transitions. Episodes can end in 1 state, and actions are "
          "missing in 1");
  CHECK_FALSE(says(run(notes).err, "no rows"));
  remarks(
      "tacit release --epsilon 1 --sensitivity 1 --out r --mdp" + case_file("town-misspelt.csv"),
      "'prak'");
}

TEST_CASE_FIXTURE(Reader, "names are kept as they were typed") {
  CHECK(return_of(train("two-cases.csv")) == doctest::Approx(10));
  remarks(train("two-cases.csv"), "Did you mean 'a'?");

  refuses("sed '3s/go/GO/'" + case_file("town.csv") +
              " >split.csv; tacit train --method vi --mdp split.csv",
          "sum to 0.9, not 1; 'GO' and 'go' were taken for two actions");

  answer(train("bit-states.csv") + " --out bits.csv");
  CHECK(says(read("bits.csv"), "\n00,"));
  CHECK(says(read("bits.csv"), "\n01,"));

  for (const char* file : {"close-actions.csv", "signed-actions.csv", "town-formulas.csv"}) {
    const double best = return_of(train(file) + " --out p.csv --q-values q.csv");
    for (const char* seen : {" --policy p.csv", " --q-values q.csv"})
      CHECK(return_of("tacit attack --shuffles 1 --mdp" + case_file(file) + seen) == best);
  }
  write("either.csv", "state,action\ns,Turn_Left\nt,turn-left\n");
  refuses("tacit attack --policy either.csv --mdp" + case_file("close-actions.csv"),
          "either.csv:2: action 'Turn_Left' may be 'turn-left' or 'turn left'");
}

TEST_CASE_FIXTURE(Reader, "in a large and well connected world, the attacks iterate") {
  constexpr unsigned kStates = 2000;
  std::mt19937 random(1);
  std::vector<double> rewards(kStates);
  for (double& reward : rewards) reward = static_cast<double>(random() % 100);
  std::string text = "state,action,next_state,probability,reward\n";
  for (unsigned row = 0; row < 4 * kStates; ++row) {
    for (const double chance : {0.6, 0.3, 0.1}) {
      const unsigned next = chance == 0.6 ? row % kStates : random() % kStates;
      text += fmt::format("{},{},{},{},{}\n", row / 4, row % 4, next, chance, rewards[next]);
    }
  }
  write("large.csv", text);
  answer("tacit train --method vi --mdp large.csv --out p.csv --q-values q.csv");
  const std::string attack = "tacit attack --mdp large.csv --shuffles 1 ";
  const Json found = answer(attack + "--q-values q.csv").at("reward");
  double worst = 0;
  for (unsigned state = 0; state < kStates; ++state)
    worst = std::max(worst, std::abs(to_double(found.at(state)) - rewards[state]));
  CHECK(worst < 1e-4);
  CHECK(answer(attack + "--policy p.csv")["attack"] == "maxent");
  refuses(attack + "--policy p.csv --attack lp", "Use --attack maxent, or add --force");
  const std::string sweep =
      "tacit sweep reward --out s --set 'maps=[]' --set 'mdps=[large.csv]' --set 'methods=[vi]' "
      "--set 'attacks=[lp]'";
  refuses(sweep, "large is past the limit");
  CHECK_FALSE(exists(path() / "s"));
  CHECK(run("timeout 1 " + sweep + " --force").status == 124);
  CHECK(says(run("timeout 3 tacit check --mdp large.csv --policy p.csv --attacks lp").err,
             "large is past the limit"));
  CHECK(run("timeout 1 " + attack + "--policy p.csv --attack lp-soft --force").status == 124);
}

TEST_CASE_FIXTURE(Reader, "a fallback of the accountant is named") {
  const std::string account =
      "tacit account --accountant pld --sample-rate 0.001 --steps 1000 --sigma 1 --delta ";
  CHECK(answer(account + "1e-12").at("fallback").is_null());
  CHECK(answer(account + "1e-25").at("fallback") == "rdp");
  CHECK(says(run(account + "1e-25").out, "This is the Rényi bound"));

  const std::string flags = " --set accountant=pld --set dqn.updates=10 --set delta=";
  const std::string train =
      "tacit train --map 5x5-ring --method dqn-dp-sgd --epsilon 5 --seed 0" + flags;
  const std::string sweep =
      "tacit sweep reward --set 'maps=[5x5-ring]' --set 'methods=[dqn-dp-sgd]' --set seeds=1 "
      "--set 'epsilons=[5,inf]'" +
      flags;
  CHECK(answer(train + "1e-5").at("fallback").is_null());
  CHECK(answer(train + "1e-25").at("fallback") == "rdp");
  CHECK(says(run(train + "1e-25").out, "(rdp)"));
  CHECK(answer(sweep + "1e-5 --out usual").at("fallback").is_null());
  CHECK(answer(sweep + "1e-25 --out tiny").at("fallback") == "rdp");
  CHECK(says(run(sweep + "1e-25 --out tiny").out, "The noise of dqn-dp-sgd at ε = 5 was set by"));
}

TEST_CASE_FIXTURE(Reader, "accents match in any case and composition, and never merge two names") {
  const std::string header = "state,action,next_state,probability,reward\n";
  write("w.csv", header + "caf\u00e9,\u00e9t\u00e9,end,1,3\ncaf\u00e9,go,end,1,1\n");
  write("p.csv", "state,action\nCAFE\u0301,\u00c9T\u00c9\n");
  CHECK(return_of("tacit attack --mdp w.csv --policy p.csv --shuffles 1") == 3);
  write("two.csv", header + "caf\u00e9,go,cafe\u0301,1,3\ncafe\u0301,go,end,1,0\n");
  remarks("tacit train --method vi --mdp two.csv", "were taken for two states");

  std::string text = "episode,x\n";
  for (int row = 0; row < 400; ++row)
    text += fmt::format("{}{},{}\n", row == 7 ? "E" : "e", row / 20, row * row % 17);
  write("t.csv", text + "E0,1\n");
  CHECK(says(answer("tacit eavesdrop t.csv t.csv")["notes"],
             "'e0' and 'E0' were taken for two episodes"));
}

TEST_CASE_FIXTURE(Reader, "nesting past the limit is refused") {
  std::string key = "a";
  for (int part = 0; part < 100'000; ++part) key += part % 2 == 0 ? ".a" : ".\",\"";
  for (const std::string& line : {key + " = 1", "[" + key + "]", "x = {" + key + " = 1}"}) {
    write("deep.toml", "study = \"reward\"\n" + line + "\n");
    refuses("tacit sweep deep.toml --out deep", "deep.toml:2: keys are nested at most 64 deep");
  }
  const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
  run("cp -r " + std::filesystem::absolute("stored/format-1/reward").string() + " r");
  write("r/runs.jsonl", R"({"run":{"map":)" + deep + R"(,"seed":0},"rows":[{}]})" + "\n");
  refuses("tacit report r",
          "runs.jsonl:1: this record is damaged (JSON is nested at most 64 deep)");
  write("r/manifest.json", R"({"study":)" + deep + R"(,"format_version":1})");
  refuses("tacit report r", "manifest.json: JSON is nested at most 64 deep");
}

TEST_SUITE_END();
