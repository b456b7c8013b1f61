#include <random>

#include <fmt/format.h>

#include "core/random.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// Episodes of a noisy walk that is pulled to 0 with this strength.
std::string walks(int variables, float pull, unsigned seed) {
  std::mt19937 random(seed);
  std::string text = "episode";
  for (int i = 0; i < variables; ++i) text += fmt::format(",s{}", i);
  std::vector<float> state;
  for (int row = 0; row < 150 * 40; ++row) {
    if (row % 40 == 0) state.assign(variables, 0);
    text += fmt::format("\n{}", row / 40);
    for (float& value : state) {
      value += unit_uniform(static_cast<std::uint32_t>(random())) - 0.5F - pull * value;
      text += fmt::format(",{}", 1e6 + value);
    }
  }
  return text;
}

// People who each have a habit of their own, with ten episodes apiece that count from 0.
std::string people(const std::string& column, const std::string& prefix, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::string text = column + ",episode,load\n";
  for (int person = 0; person < 6; ++person) {
    const double habit = normal(random);
    for (int row = 0; row < 200; ++row)
      text += fmt::format("{}{},{},{}\n", prefix, person, row / 20, habit + 0.02 * normal(random));
  }
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "eavesdrop tells two processes apart, and not one from itself") {
  write("a.csv", walks(3, 0.1F, 1));
  write("same.csv", walks(3, 0.1F, 2));
  write("other.csv", walks(3, 0.5F, 3));
  const Json apart = answer("tacit eavesdrop a.csv other.csv");
  CHECK(apart["auc"] >= 0.99);
  CHECK(to_double(apart["windows"][0]["auc"]) < to_double(apart["windows"][3]["auc"]) - 0.05);
  CHECK(
      (apart["kl_histogram"].is_null() && says(apart["kl_histogram_left_out"], "too many cells")));
  const Json alike = answer("tacit eavesdrop a.csv same.csv");
  CHECK((alike["auc_low"] < 0.5 && alike["auc_high"] > 0.5));
  CHECK(to_double(answer("tacit eavesdrop a.csv a.csv")["auc"]) == doctest::Approx(0.5));

  write("flat.csv", walks(1, 0.1F, 4));
  refuses("tacit eavesdrop a.csv flat.csv",
          "its state variables are s0, and those of a.csv are s0, s1, s2");
  refuses("head -6 a.csv >few.csv; tacit eavesdrop a.csv few.csv", "few.csv: it has 1 pieces");
  CHECK(answer("tacit eavesdrop a.csv flat.csv --columns S0")["variables"].size() == 1);
  refuses("tacit eavesdrop a.csv flat.csv --columns s1", "flat.csv:1: unknown column 's1'");
}

TEST_CASE_FIXTURE(Terminal, "eavesdrop sees the hour of a peak, in episodes or in one long trace") {
  CHECK(answer("tacit eavesdrop" + case_file("morning.csv") + case_file("evening.csv"))["auc"] >
        0.98);
  run("cut -d, -f3" + case_file("morning.csv") + " >m.csv; cut -d, -f3" + case_file("evening.csv") +
      " >e.csv");
  const Json by_day = answer("tacit eavesdrop m.csv e.csv --period 24");
  CHECK((by_day["auc"] > 0.98 && by_day["tells_apart"] == true && by_day["episodes"][0] == 60));
  CHECK(says(answer("tacit eavesdrop m.csv e.csv")["notes"], "--period"));
  refuses("tacit eavesdrop m.csv e.csv --period 0", "--period 0");
  refuses("tacit eavesdrop m.csv e.csv --period 1000", "it has 2 periods");
}

TEST_CASE_FIXTURE(Terminal, "eavesdrop is not fooled by lengths, pieces or row numbers") {
  const auto alike = [&](const char* first, const char* second, const char* note) {
    const Json found = answer("tacit eavesdrop" + case_file(first) + case_file(second));
    CAPTURE(found.dump());
    CHECK((found["auc_low"] < 0.5 && found["tells_apart"] == false && says(found["notes"], note)));
    return found;
  };
  const Json watched = alike("short.csv", "long.csv", "differ in length");
  CHECK((watched["length_auc"] == 1 && watched["median_steps"] == Json{20, 80}));
  // Its chance level has the same sample sizes, and so the same bias.
  CHECK(to_double(watched["kl_histogram"]) ==
        doctest::Approx(to_double(watched["chance_kl_histogram"])).epsilon(0.1));
  alike("pieces-a.csv", "pieces-b.csv", "continue each other");
  CHECK(alike("numbered-a.csv", "numbered-b.csv", "'X' is left out")["variables"] == Json{"pos"});
  const Json kept = answer("tacit eavesdrop --columns X,pos" + case_file("numbered-a.csv") +
                           case_file("numbered-b.csv"));
  CHECK((kept["variables"].size() == 2 && says(kept["notes"], "looks like an identifier")));
}

TEST_CASE_FIXTURE(Terminal, "people are never both trained and tested on") {
  write("a.csv", people("user", "ann", 1));
  write("b.csv", people("user", "bo", 2));
  const Json found = answer("tacit eavesdrop a.csv b.csv");
  CHECK((found["variables"] == Json{"load"} && found["tells_apart"] == false));
  CHECK(found["held_out_episodes"] == Json{60, 60});

  write("c.csv", people("flat", "1", 1));
  write("d.csv", people("flat", "2", 2));
  const Json named = answer("tacit eavesdrop c.csv d.csv --group flat");
  CHECK((named["variables"] == Json{"load"} && named["tells_apart"] == false));
  refuses("tacit eavesdrop c.csv d.csv --group flt", "did you mean 'flat'?");
  refuses("head -300 c.csv >e.csv; tacit eavesdrop e.csv d.csv --group flat", "has 2 groups");
  refuses("sed s/user/town/ a.csv >f.csv; tacit eavesdrop f.csv f.csv", "--columns chooses");
}

TEST_SUITE_END();
