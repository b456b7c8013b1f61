// What `tacit train` protects without a seed, and what it says where it protects nothing.
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "a run with a finite epsilon and no seed cannot be replayed") {
  for (const std::string method : {"vi-reward-noise", "vi-dp-bellman", "dqn-dp-adam"}) {
    CAPTURE(method);
    const std::string train =
        "tacit train --map 5x5-ring --epsilon 1 --method " + method + " --q-values ";
    const Json secret = answer(train + "a.csv");
    run(train + "b.csv");
    const Json seeded = answer(train + "c.csv --seed 0");
    run(train + "d.csv --seed 0");
    CHECK((read("a.csv") != read("b.csv") && read("a.csv") != read("c.csv")));
    CHECK(read("c.csv") == read("d.csv"));
    CHECK((secret["seed"].is_null() && seeded["seed"] == 0));
    const bool protects = method == "vi-reward-noise";
    CHECK(secret["simulation"] == !protects);
    CHECK(secret.contains("not_covered") == protects);
    CHECK(says(run(train + "a.csv").out, "protects nothing") == !protects);
    CHECK(run(train + "a.csv").out.starts_with("S") == !protects);
    CHECK((seeded["simulation"] == true && says(seeded["guarantee"], "protects nothing")));
  }
  CHECK(answer("tacit train --map 5x5-ring --method vi")["seed"] == 0);
  CHECK(says(answer("tacit audit --method vi-reward-noise --epsilon 1 --trials 20")["note"],
             "seeded"));
}

TEST_CASE_FIXTURE(Terminal, "a private run's files show nothing of the order of a world's rows") {
  // The rows are sorted by their reward, as an export might be.
  write("w.csv",
        "s,a,s_next,p,r\nshop,wait,home,1,900\nhome,wait,shop,1,500\nhome,buy,home,1,10\nshop,buy,"
        "shop,1,0\n");
  const std::string train =
      "tacit train --mdp w.csv --method vi-reward-noise --epsilon 1 --discount 0";
  const Json fields = answer(train + " --out p.csv --q-values q.csv");
  CHECK(read("p.csv") == "state,action\nhome,wait\nshop,wait\n");
  const std::string q_values = read("q.csv");
  CHECK(q_values.starts_with("state,q_buy,q_wait\nhome,"));
  CHECK(std::abs(*parse_number(split(trim(q_values), ',').back()) - 900) < 30);
  CHECK(fields["policy"] == Json{"wait", "wait"});
  CHECK(fields["not_covered"].back() == "actions");
  const std::string text = run(train).out;
  CHECK(text.find("Not covered") < text.find("optimal_return"));
  refuses(train + " --delta 0.1", "δ is the chance");
}

TEST_CASE_FIXTURE(Terminal, "weights say whether they protect their users") {
  const std::string train =
      "tacit train --env cartpole --method actor-critic-dp --epsilon 10 --out ";
  const Json secret = answer(train + "a");
  CHECK((secret["simulation"] == false && secret["seed"].is_null()));
  // Random play gets 22.
  CHECK(secret["return"] > 150);
  const auto header_of = [&](const std::string& file) {
    return read(file).substr(8, read(file).find("0.weight"));
  };
  CHECK((says(header_of("a"), "certificate") && !says(header_of("a"), "simulation")));
  CHECK_FALSE(says(header_of("a"), "seed"));
  const std::string few = " --set actor_critic.users=40";
  run(train + "b" + few + " && " + train + "c" + few + " && " + train + "d --seed 0" + few);
  CHECK(read("b") != read("c"));
  CHECK((says(header_of("d"), "protects nothing") && !says(header_of("d"), "certificate")));
}

TEST_CASE_FIXTURE(Terminal, "a file that is replaced keeps its mode") {
  const std::string train = "tacit train --map 5x5-ring --method vi --out p.csv";
  const std::string check =
      "tacit check --map 5x5-ring --policy p.csv --decoys 19 --out check.html";
  const Finished finished = run("umask 022 && " + train + " && " + check +
                                " && chmod 600 check.html && chmod 660 p.csv && " +
                                "touch check.html.partial && " + train + " && " + check);
  REQUIRE(finished.status == 0);
  CHECK(run("stat -c %a check.html p.csv").out == "600\n660\n");
}

TEST_SUITE_END();
