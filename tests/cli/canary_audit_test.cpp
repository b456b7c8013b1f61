#include <fmt/format.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "an audit of users repeats itself, and refuses what it cannot use") {
  const std::string audit = "tacit audit --method actor-critic-dp --trials 100 --epsilon 1";
  const Json alone = answer(audit + " --threads 1");
  CHECK((alone["privacy_unit"] == "user" && alone["canaries"].size() == 2));
  CHECK(answer(audit + " --threads 2") == alone);
  CHECK(answer(audit + " --seed 1")["canaries"] != alone["canaries"]);
  CHECK(says(answer(audit + " --noise-scale 0")["verdict"], "the guarantee is broken"));
  refuses(audit + " --map 5x5-ring", "--map: it is for an audit of rewards");
  refuses(audit + " --canary counts", "this audit has only episode, gradient");
  refuses(audit + " --set actor_critic.rate=1", "has no effect on this audit");
  refuses("tacit audit --method logs", "needs a finite one");
  refuses("tacit audit --method logs --epsilon 1 --fault no-gain", "logs takes no-clip");
  refuses("tacit audit --method logs --epsilon 0.001", "so small an ε");
  refuses("tacit audit --method vi --fault no-clip", "it is for the methods");
  refuses("tacit audit --method log", "logs");
}

TEST_CASE_FIXTURE(Terminal, "scores from elsewhere are audited, and a failed one is an error") {
  std::string text = "present,score\n";
  for (int row = 0; row < 250; ++row)
    text += fmt::format("false,{}\ntrue,{}\n", row % 7, 9 + row % 5);
  write("scores.csv", text + "true,\n");
  const Json found = answer("tacit audit --scores scores.csv --epsilon 1");
  CHECK((found["exceeds_claim"] == true && found["trials"] == 200 && found["failed_runs"] == 1));
  CHECK(found["errors"] == Json{0, 1});
  write("bad.csv", text + "true,high\n");
  refuses("tacit audit --scores bad.csv", "bad.csv");
  write("few.csv", "present,score\n0,1\n1,2\n");
  refuses("tacit audit --scores few.csv", "an audit needs 5 of each");
}

TEST_CASE_FIXTURE(Terminal, "scores that were sorted still show their leak") {
  // A tenth of each side's scores lie where the other side has none.
  for (const int sign : {1, -1}) {
    std::string text = "present,score\n";
    for (int row = 0; row < 1000; ++row)
      text += fmt::format("false,{}\ntrue,{}\n", sign * row, sign * row + 100);
    write("sorted.csv", text);
    CHECK(to_double(answer("tacit audit --scores sorted.csv --epsilon 1")["epsilon_lower"]) > 2);
  }
}

TEST_SUITE_END();
