// Which rows of a table of trajectories follow each other.
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "host/data/table/table_source.h"
#include "host/data/traces/load.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;
using doctest::Contains;

namespace {

using Moves = std::vector<std::pair<double, double>>;

// Those of the first variable, in rising order.
Moves moves_of(const std::string& text, const TrajectoryColumns& columns = {}) {
  const Trajectories read = read_trajectories({text, "f"}, columns);
  Moves moves;
  for (const Trajectories::Episode& episode : read.episodes) {
    for (const std::size_t row : episode.transitions)
      moves.emplace_back(*read.row(row), *read.row(row + 1));
  }
  std::sort(moves.begin(), moves.end());
  return moves;
}

// Agent k counts up from 1000 k. `cells` gives what stands before that number.
template <class Cells>
std::vector<std::string> counting_rows(int agents, int steps, Cells cells) {
  std::vector<std::string> rows;
  for (int step = 0; step < steps; ++step) {
    for (int agent = 0; agent < agents; ++agent)
      rows.push_back(fmt::format("{},{}\n", cells(agent, step), 1000 * agent + step + 0.5));
  }
  return rows;
}

std::string under(std::string header, const std::vector<std::string>& rows) {
  header += '\n';
  for (const std::string& row : rows) header += row;
  return header;
}

bool counts_up(const Moves& moves, std::size_t count) {
  return moves.size() == count && std::all_of(moves.begin(), moves.end(), [](const auto& move) {
           return move.second == move.first + 1;
         });
}

Comparison compared(const std::string& first, const std::string& second,
                    EavesdropRequest request = {}) {
  const test::ScratchFolder folder;
  folder.write("a", first);
  folder.write("b", second);
  request.reference = folder.path("a");
  request.observed = folder.path("b");
  return load_comparison(request, {});
}

}  // namespace

TEST_CASE("rows in any order are split by id and ordered by any form of time") {
  using Form = std::string (*)(int);
  const std::pair<const char*, Form> clocks[] = {
      {"timestamp", [](int t) { return std::to_string(1'700'000'000 + 60 * t); }},
      {"created", [](int t) { return std::to_string(1'700'000'000'000 + 250LL * t); }},
      {"t", [](int t) { return fmt::format("{}", t * 0.02); }},
      {"step", [](int t) { return std::to_string(t); }},
      {"seen", [](int t) { return fmt::format("2024-02-{}T{:02}:00:00Z", 28 + t / 24, t % 24); }},
      {"seen",
       [](int t) { return fmt::format("2024-01-01 {0:02}:{1:02}:00.5+{0:02}:00", t % 3, t); }},
      {"seen", [](int t) { return fmt::format("{}/1/2024", 1 + t); }},
      {"seen",
       [](int t) {
         return fmt::format("1/{}/2024 {}:00 {}", 13 + t / 24, (t + 11) % 12 + 1,
                            t % 24 < 12 ? "AM" : "PM");
       }},
      {"Date,Time",
       [](int t) { return fmt::format("{}.12.2006,{:02}:24:00", 16 + t / 24, t % 24); }}};
  std::mt19937 random(1);
  for (const auto& [name, form] : clocks) {
    for (const char* id : {"vehicle_id", "tripId", "user", "uid"}) {
      auto rows = counting_rows(3, 30, [&, form = form](int agent, int t) {
        return fmt::format("v{},{}", agent, form(t));
      });
      std::shuffle(rows.begin(), rows.end(), random);
      const std::string text = under(fmt::format("{},{},x", id, name), rows);
      CAPTURE(text.substr(0, 120));
      CHECK(counts_up(moves_of(text, {{"x"}}), 87));
    }
  }
}

TEST_CASE("an id splits rows that have no time, and a changing attribute does not") {
  const auto mixed = counting_rows(3, 30, [](int agent, int /*step*/) { return agent; });
  CHECK(counts_up(moves_of(under("robot_id,x", mixed)), 87));
  const auto zones = counting_rows(1, 90, [](int /*agent*/, int step) { return step % 7; });
  CHECK(counts_up(moves_of(under("zone_id,x", zones)), 89));
  const auto numbered = counting_rows(1, 90, [](int /*agent*/, int step) { return step; });
  CHECK(counts_up(moves_of(under("id,x", numbered)), 89));
  CHECK(moves_of("uid,episode,x\n7,0,1\n7,0,2\n7,1,5\n7,1,6\n8,0,8\n8,0,9\n") ==
        Moves{{1, 2}, {5, 6}, {8, 9}});
}

TEST_CASE("a gap in an even clock is no transition, and midnight is none") {
  CHECK(moves_of("time,x\n23:58,1\n23:59,2\n00:00,3\n00:01,4\n00:09,5\n00:10,6\n") ==
        Moves{{1, 2}, {2, 3}, {3, 4}, {5, 6}});
  const auto rows =
      counting_rows(1, 300, [](int /*agent*/, int step) { return step == 100 ? 99 : step; });
  CHECK(counts_up(moves_of(under("timestamp,x", rows)), 296));
}

TEST_CASE("an order that has two readings is refused, and either can be chosen") {
  const auto refuses = [](const std::string& text, const char* message,
                          const TrajectoryColumns& columns = {}) {
    CHECK_THROWS_WITH_AS(moves_of(text, columns), Contains(message), InputError);
  };
  const std::string cars = under("car,timestamp,x", counting_rows(3, 30, [](int agent, int step) {
                                   return fmt::format("{},{}", agent, step);
                                 }));
  refuses(cars, "f:3: this time in 'timestamp' was already given on line 2");
  refuses(cars, "(it may be 'car'); or they are in order as they stand");
  CHECK(counts_up(moves_of(cars, {.renames = {{"episode", "car"}}}), 87));
  CHECK(moves_of(cars, {.renames = {{"step", "row"}}}).size() == 89);

  const std::string named = under("car,x", counting_rows(3, 30, [](int agent, int /*step*/) {
                                    return fmt::format("c{}", agent);
                                  }));
  refuses(named, "each value of 'car' may have a trace of its own", {{"x"}});
  CHECK(moves_of(named, {{"x"}, {}, {{"episode", "none"}}}).size() == 89);
  refuses("date,x\n01/02/2024,1\n02/02/2024,2\n",
          "f:3: in column 'date', '02/02/2024' may have the day first");
  refuses("timestamp,x\n1,1\n,2\n3,3\n", "f:3: column 'timestamp' needs a finite number");
  refuses("sent,got,x\n2024-01-01,2024-02-03,1\n2024-01-02,2024-02-02,2\n2024-01-03,2024-02-01,3\n",
          "'got' and 'sent' put its rows in different orders");
  refuses("when,x\n2024-01-01,n/a\n2024-01-02,2\n", "f:2: column 'x' needs a finite number");
  refuses("trip_id,x,heading,line\n0,1,,north\n0,2,1,north\n",
          "f:2: column 'line' needs a finite number");
  CHECK(moves_of("trip_id,x,heading,line\n0,1,,north\n0,2,1,north\n", {{"x"}}).size() == 1);
}

TEST_CASE("episodes are grouped by whoever repeats across them") {
  std::mt19937 random(2);
  std::normal_distribution<double> noise;
  const auto file = [&](const char* columns, int first) {
    std::string text = fmt::format("{},episode,x\n", columns);
    for (int row = 0; row < 6 * 4 * 5; ++row)
      text += fmt::format("{},{},{},{}\n", first + row / 20, first + row / 5 % 4, row / 5,
                          noise(random));
    return text;
  };
  const auto groups = [&](const char* columns, const EavesdropRequest& request = {}) {
    return units_of(compared(file(columns, 0), file(columns, 100), request).files[0]).size();
  };
  CHECK_THROWS_WITH_AS(groups("uid,route_id"), Contains("both 'route_id' and 'uid' repeat"),
                       InputError);
  CHECK(groups("uid,route_id", {.reference = {}, .observed = {}, .group = "uid"}) == 6);
  for (const char* column : {"uid", "flat", "device_id"}) {
    const auto own = [&](int first) {
      std::string text = fmt::format("{},episode,x\n", column);
      for (int row = 0; row < 120; ++row)
        text += fmt::format("{},{},{}\n", first + row / 20, row / 5, noise(random));
      return text;
    };
    CHECK(units_of(compared(own(0), own(100)).files[1]).size() == 6);
  }
}

TEST_CASE("periods are cut by the clock, and unlike clocks are refused") {
  const auto meter = [](int first_hour, int hours_apart) {
    std::string text = "timestamp,hour\n";
    for (int row = 0; row < 24 * 12; ++row) {
      const int hour = first_hour + row * hours_apart;
      text += fmt::format("{},{}\n", 1'700'006'400 + 3600 * hour + row % 3, hour % 24);
    }
    return text;
  };
  const EavesdropRequest daily{.reference = {}, .observed = {}, .period = 24};
  const Comparison days = compared(meter(0, 1), meter(13, 1), daily);
  for (const Trajectories& file : days.files) {
    const Trajectories::Episode& day = file.episodes.at(3);
    CHECK(*file.row(day.transitions.front()) == 0);
  }
  CHECK_THROWS_WITH_AS(compared(meter(0, 1), meter(0, 2)), Contains("its rows are 7200 s apart"),
                       InputError);
  CHECK_THROWS_WITH_AS(compared("time,x\n0,1\n0.1,5\n0.2,2\n", "time,x\n0,1\n0.4,5\n0.8,2\n"),
                       Contains("its rows are 0.4 apart"), InputError);
  CHECK_THROWS_WITH_AS(compared(meter(0, 1), "hour\n1\n2\n3\n", daily), Contains("it has no clock"),
                       InputError);
}
