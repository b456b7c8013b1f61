// The built-in lakes. Their tiles key every run on them, so a change here changes results.
#include "host/data/map_parser.h"
#include "host/data/maps.h"

namespace tacit {
namespace {

constexpr std::string_view kMaps = R"({
  "5x5-open": ["SFFFF", "FFFFF", "FFOFF", "FFFFF", "FFFFG"],
  "5x5-bend": ["SFFFO", "OOOFO", "FFFFO", "FHOOO", "FFFFG"],
  "5x5-cliff": ["FFFFF", "FFFFF", "FOFOF", "FFFFF", "SHHHG"],
  "5x5-diagonal": ["SFFFH", "FFFOF", "FFOFF", "FOFFF", "FFFFG"],
  "5x5-ring": ["SFFFF", "FOOOF", "FOGFF", "FOOHF", "FFFFF"],
  "5x5-fork": ["FFSFF", "FOOOF", "FOHOF", "FFOFF", "GFOFA"],
  "5x5-orchard": ["SFFOA", "FFFFF", "OFHFO", "FFFFF", "AOFFG"],
  "5x5-twins": ["SFOFS", "FFOFF", "FHFHF", "FFFFF", "OFGFO"],
  "5x5-island": ["FFFFG", "FOHOF", "FFAOF", "FOOOF", "SFFFF"],
  "5x5-checkers": ["SFOFF", "FFFFO", "OFHFF", "FFFFH", "FOFFG"],
  "5x5-pocket": ["GFFOA", "FHFOF", "FFFFF", "FOOFF", "FFFFS"],
  "5x5-gate": ["FFSFF", "FFFFF", "HOFOH", "FFFFF", "GFOFF"],
  "10x10-meadow": [
    "SFFFFFFFFF", "FFFFFFOFFF", "FFOFFFFFFF", "FFFFFFFFOF", "FFFFHFFFFF",
    "FOFFFFFFFF", "FFFFFFOFFF", "FFFOFFFFFF", "FFFFFFFHFF", "FFFFFFFFFG"],
  "10x10-river": [
    "SFFFFHFFFF", "FFFFFHFFFF", "FFFFFFFFOF", "FFFFHFFFFF", "FOFFHFFFFF",
    "FFFHFFFOFF", "FFFHFFFFFF", "FFFFFFFFFF", "FFHFFFOFFF", "FFHFFFFFFG"],
  "10x10-rooms": [
    "SFFFOFFFFF", "FFFFFFFFFF", "FFFFOFFFAF", "FFFFOFFFFF", "OFOOOOOFOO",
    "FFFFOFFFFF", "FFHFOFFFFF", "FFFFFFFFFF", "FFFFOFFHFF", "FFFFOFFFFG"],
  "10x10-spiral": [
    "SFFFFFFFFF", "OOOOOOOOFF", "FFFFFFFOFF", "FOOOOOFOFF", "FOFFFOFOFF",
    "FOFGAOFOFF", "FOFFFFFOFF", "FOOOOOOOFF", "FFFFFFFFFF", "FFFFHFFFFF"],
  "10x10-cliff": [
    "FFFFFFFFFF", "FFFFFFFFFF", "FFOFFFFOFF", "FFFFFFFFFF", "FFFFOOFFFF",
    "FFFFFFFFFF", "FOFFFFFFOF", "FFFFFFFFFF", "FFFFFFFFFF", "SHHHHHHHHG"],
  "10x10-pillars": [
    "SFFFFFFFFF", "FOOFFOOFFF", "FOOFFOOFHF", "FFFFFFFFFF", "FFFOOFFOOF",
    "FHFOOFFOOF", "FFFFFFFFFF", "FOOFFOOFFF", "FOOFFOOFFF", "FFFFFFFFFG"],
  "10x10-orchard": [
    "FFFFFFFFFG", "FAFFOFFAFF", "FFFFOFFFFF", "FFFFFFFFFF", "FOOFFHFOOF",
    "FFFFFFFFFF", "FFFFOFFFFF", "FFAFOFFAFF", "FFFFFFFFFF", "SFFFFFFFFF"],
  "10x10-corners": [
    "SFFFFFFFFS", "FFFFOOFFFF", "FFHFFFFHFF", "FFFFFFFFFF", "FOFFGFFFOF",
    "FOFFFFFFOF", "FFFFFFFFFF", "FFHFFFFHFF", "FFFFOOFFFF", "SFFFFFFFFS"],
  "10x10-stairs": [
    "SFFOFFFFFH", "FFFFOFFFFF", "OFFFFOFFFF", "FOFFFFOFFF", "FFOFFFFOFF",
    "FFFOFFFFOF", "FFFFOFFFFO", "FFFFFOFFFF", "FFFFFFOFFF", "HFFFFFFOFG"],
  "10x10-moat": [
    "FFFFFFFFFF", "FFFFFFFFFF", "FFOOHOOOFF", "FFOFFFFOFF", "FFOFAAFOFF",
    "FFOFFFFFFF", "FFOFFFFOFF", "FFOOOHOOFF", "FFFFFFFFFF", "SFFFFFFFFG"],
  "10x10-comb": [
    "GFFFFFFFFF", "FOFFOFFOFF", "FOFFOFFOFF", "FOFFOFFOFF", "FOFFOFFOFF",
    "FOAFOFFOFF", "FOFFOFHOFF", "FOFFOFFOFF", "FOOOOOOOFF", "FFFFFFFFFS"],
  "10x10-floes": [
    "FFFFSFFFFF", "FHFFFFFHFF", "FFFOFHFFFO", "OFFFFFFFFF", "FFHFFOFFHF",
    "FFFFFFFFFF", "FOFFHFFOFF", "FFFFFFFFFH", "HFFOFFHFFF", "GFFFFFFFFG"],
})";

}  // namespace

const std::vector<LakeMap>& built_in_maps() {
  static const std::vector<LakeMap> maps = parse_maps(kMaps, "", "the built-in maps");
  return maps;
}

}  // namespace tacit
