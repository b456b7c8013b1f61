#include "host/data/map_parser.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

// What a spreadsheet or R puts between a map's cells.
constexpr std::string_view kBetweenTiles = " \t,;|\"";

struct Row {
  std::string letters;
  std::size_t line;
};

std::string tiles_of(const Row& row, const std::string& file) {
  std::string tiles;
  for (const char letter : row.letters) {
    if (kBetweenTiles.find(letter) != std::string_view::npos) continue;
    const auto code = static_cast<unsigned char>(letter);
    const auto tile = static_cast<char>(std::toupper(code));
    if (kTiles.find(tile) == std::string_view::npos) {
      const std::string shown =
          std::isprint(code) != 0 ? fmt::format("'{}'", letter) : fmt::format("(byte {:#x})", code);
      throw InputError(
          at_line(file, row.line),
          fmt::format("unknown tile {} in column {}; the tiles are S, F, O, H, A and G", shown,
                      tiles.size() + 1));
    }
    tiles += tile;
  }
  return tiles;
}

LakeMap make_map(const std::string& name, const std::vector<Row>& rows, const std::string& file,
                 std::size_t line) {
  LakeMap map{name, 0, ""};
  for (const Row& row : rows) {
    const std::string tiles = tiles_of(row, file);
    if (tiles.empty()) throw InputError(at_line(file, row.line), "this row has no tiles");
    if (map.tiles.empty()) map.width = static_cast<int>(tiles.size());
    if (static_cast<int>(tiles.size()) != map.width) {
      throw InputError(at_line(file, row.line),
                       fmt::format("ragged map: this row has {} tiles, and the first row has {}",
                                   tiles.size(), map.width));
    }
    map.tiles += tiles;
    if (map.tiles.size() > kMaxStates) {
      throw InputError(at_line(file, row.line),
                       fmt::format("a map has at most {} tiles", kMaxStates));
    }
  }
  if (rows.empty()) throw InputError(at_line(file, line), "the map is empty");
  if (map.tiles.find('S') == std::string::npos) {
    throw InputError(at_line(file, rows.front().line),
                     fmt::format("map '{}' has no start; mark at least one tile S", name));
  }
  return map;
}

// The part of Python's literals that covers JSON's too: either quote, trailing commas, comments
// and a leading `NAME =`.
class LiteralParser {
 public:
  LiteralParser(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  std::vector<LakeMap> parse(const std::string& name) {
    skip_assignment();
    std::vector<LakeMap> maps;
    if (accept('{')) {
      each_item('}', [&] {
        const std::string key = quoted();
        expect(':');
        maps.push_back(map(key));
      });
      if (maps.empty()) fail("the dictionary holds no map");
    } else {
      maps.push_back(map(name));
    }
    accept(',');
    if (peek() != 0) fail("unexpected text after the map");
    return maps;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(at_line(file_, line_), cause);
  }

  // The next letter that is neither space nor comment, or 0 at the end.
  char peek() {
    for (bool in_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
      const char letter = rest_.front();
      in_comment = letter != '\n' && (in_comment || letter == '#');
      if (letter == '\n') ++line_;
      if (!in_comment && std::isspace(static_cast<unsigned char>(letter)) == 0) return letter;
    }
    return 0;
  }

  bool accept(char letter) {
    if (peek() != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char letter) {
    if (!accept(letter)) fail(fmt::format("expected '{}'", letter));
  }

  void skip_assignment() {
    peek();
    const std::size_t equals = rest_.find_first_of("=\n[{(\"'");
    if (equals != std::string_view::npos && rest_[equals] == '=') rest_.remove_prefix(equals + 1);
  }

  template <class Item>
  void each_item(char closer, Item item) {
    while (!accept(closer)) {
      if (peek() == 0) fail(fmt::format("the file ends before the closing '{}'", closer));
      item();
      if (!accept(',') && peek() != closer) fail(fmt::format("expected ',' or '{}'", closer));
    }
  }

  std::string quoted() {
    const char quote = peek();
    if (quote != '"' && quote != '\'') fail("expected text in quotes");
    const std::size_t end = rest_.find_first_of(std::string{quote, '\n'}, 1);
    if (end == std::string_view::npos || rest_[end] != quote) fail("this quote is never closed");
    std::string text(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return text;
  }

  LakeMap map(const std::string& name) {
    const char closer = accept('(') ? ')' : ']';
    if (closer == ']') expect('[');
    std::vector<Row> rows;
    each_item(closer, [&] {
      Row& row = rows.emplace_back(Row{"", line_});
      if (accept('[')) {
        each_item(']', [&] { row.letters += quoted(); });
      } else {
        row.letters = quoted();
      }
    });
    return make_map(name, rows, file_, line_);
  }

  std::string_view rest_;
  const std::string& file_;
  std::size_t line_ = 1;
};

}  // namespace

std::vector<LakeMap> parse_maps(std::string_view text, const std::string& name,
                                const std::string& file) {
  std::vector<Row> rows;
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string_view letters = trim(line.substr(0, line.find('#')));
    if (letters.find_first_not_of(kBetweenTiles) == std::string_view::npos) continue;
    if (rows.empty() && letters.find_first_of("[{(") != std::string_view::npos) {
      return LiteralParser(text, file).parse(name);
    }
    rows.push_back({std::string(letters), number});
  }
  return {make_map(name, rows, file, 1)};
}

}  // namespace tacit
