#include <set>

#include <doctest/doctest.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/map_parser.h"
#include "host/data/maps.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;
using doctest::Contains;

namespace {

// The states that a start can reach without wind, and without passing an obstacle.
std::set<int> safely_reachable(const LakeMap& map) {
  const Mdp mdp = make_lake(map, {.wind = 0});
  std::vector<int> open = {static_cast<int>(map.tiles.find('S'))};
  std::set<int> seen(open.begin(), open.end());
  while (!open.empty()) {
    const int state = open.back();
    open.pop_back();
    for (int action = 0; action < 4; ++action) {
      for (const Successor& outcome : mdp.outcomes(state, action)) {
        if (map.tiles[outcome.next] != 'O' && seen.insert(outcome.next).second)
          open.push_back(outcome.next);
      }
    }
  }
  return seen;
}

}  // namespace

TEST_CASE("the built-in maps are 12 and 12, distinct and solvable, and use every tile") {
  for (const std::string& size : std::vector<std::string>{"5x5", "10x10"}) {
    std::set<std::string> layouts;
    std::set<char> tiles;
    for (const LakeMap& map : load_maps(size, {}, "test")) {
      layouts.insert(map.tiles);
      tiles.insert(map.tiles.begin(), map.tiles.end());
      CAPTURE(map.name);
      CHECK(safely_reachable(map).contains(static_cast<int>(map.tiles.find('G'))));
    }
    CHECK(layouts.size() == 12);
    CHECK(tiles.size() == kTiles.size());
  }
  CHECK(built_in_maps().size() == 24);
}

TEST_CASE("a map reads the same in each of its forms") {
  const test::ScratchFolder folder;
  for (const char* text :
       {"SFO\nHAG\n", "SFO\nHAG", "\xEF\xBB\xBFsfo\r\nhag\r\n\r\n",
        "# mine\n S F O\n\n H A G # last\n", "SFO\rHAG\r", R"(["SFO", "HAG"])",
        "desc = [\n 'SFO',  # top\n 'HAG',\n]\n", "('SFO', 'HAG')",
        R"([["S","F","O"],["H","A","G"]])", R"(MAPS = {"mine": ["SFO", "HAG"],})"}) {
    folder.write("mine.txt", text);
    const std::vector<LakeMap> maps = load_maps("mine.txt", folder.path(), "test");
    CAPTURE(std::string(text));
    REQUIRE(maps.size() == 1);
    CHECK(maps[0].name + maps[0].size() + maps[0].tiles == "mine2x3SFOHAG");
  }
}

TEST_CASE("a folder gives its maps in order of name") {
  const test::ScratchFolder folder;
  folder.write("b.json", R"({"x": ["SG"], "y": ["GS"]})");
  folder.write("a.txt", "SFG");
  folder.write(".hidden", "?");
  folder.write("README.md", "?");
  CHECK(names_of(load_maps(folder.path(), {}, "test")) == std::vector<std::string>{"a", "x", "y"});
}

TEST_CASE("a bad map names the file, the line and the cause") {
  const auto refuses = [](const char* text, const char* message) {
    CHECK_THROWS_WITH_AS(parse_maps(text, "m", "m.txt"), Contains(message), InputError);
  };
  refuses("SFF\n\nFF\n", "m.txt:3: ragged map: this row has 2 tiles, and the first row has 3");
  refuses("[\n'SF',\n'FFG']", "m.txt:3: ragged map");
  refuses("FF\nFG\n", "m.txt:1: map 'm' has no start");
  refuses("SF\nFX\n", "m.txt:2: unknown tile 'X' in column 2");
  refuses("\n", "m.txt:1: the map is empty");
  refuses("['SF',\n'FG'", "m.txt:2: expected ',' or ']'");
  refuses("['SF', 'FG]", "this quote is never closed");
}
