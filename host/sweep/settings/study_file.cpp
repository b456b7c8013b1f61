#include "host/sweep/settings/study_file.h"

#include <algorithm>
#include <optional>
#include <set>

// A debug build of toml++ asserts on a header such as [?x], where it would go on to a proper error.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/sweep/settings/presets.h"
#include "host/sweep/settings/trainer_keys.h"

namespace tacit {
namespace {

struct Entry : Assignment {
  toml::source_position position = {};
};

// toml++ 3.3 and 3.4 have undefined behaviour when they ask whether a letter such as é is a space.
// So each byte b beyond ASCII is handed to it as the private character U+F0000 + b.
constexpr std::string_view kMask = "\xF3\xB0";

// toml++ limits how deep brackets go, but not how many parts a dotted key has.
void refuse_deep_keys(std::string_view text) {
  toml::source_index number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    int parts = 1;
    char open_quote = 0;
    for (std::size_t at = 0; at < line.size() && (open_quote != 0 || line[at] != '#'); ++at) {
      const char letter = line[at];
      if (open_quote == '"' && letter == '\\') ++at;
      if (open_quote != 0) {
        if (letter == open_quote) open_quote = 0;
      } else if (letter == '"' || letter == '\'') {
        open_quote = letter;
      } else if (letter == ',') {
        parts = 1;
      } else if (letter == '.' && ++parts > kMaxNesting) {
        const std::string cause =
            "keys are nested at most " + std::to_string(kMaxNesting) + " deep";
        throw toml::parse_error(cause.c_str(), toml::source_position{number, 1});
      }
    }
  }
}

toml::table parse_masked(std::string_view text) {
  refuse_deep_keys(text);
  std::string masked;
  for (const unsigned char byte : text) {
    if (byte >= 0x80) (masked += kMask) += static_cast<char>(0x80U | (byte >> 6U));
    masked += static_cast<char>(byte >= 0x80 ? byte & 0xBFU : byte);
  }
  return toml::parse(masked);
}

// With a stand-in, that takes the place of each masked byte.
std::string unmasked(std::string_view text, std::optional<char> stand_in = {}) {
  std::string plain;
  while (!text.empty()) {
    const bool is_masked = text.size() >= 4 && text.starts_with(kMask);
    plain += is_masked ? stand_in.value_or(static_cast<char>((text[2] & 3) << 6 | (text[3] & 0x3F)))
                       : text[0];
    text.remove_prefix(is_masked ? 4 : 1);
  }
  return plain;
}

// Dates, which no setting takes, become a text that none accepts.
Json to_json(const toml::node& node) {
  if (const auto* items = node.as_array()) {
    Json values = Json::array();
    for (const toml::node& item : *items) values.push_back(to_json(item));
    return values;
  }
  if (const auto* items = node.as_table()) {
    Json values = Json::object();
    for (const auto& [key, item] : *items) values[unmasked(key.str())] = to_json(item);
    return values;
  }
  if (const auto* value = node.as_boolean()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  return unmasked(node.value_or<std::string>("a date or time"));
}

void flatten(const toml::table& table, const std::string& prefix, const std::string& file,
             std::vector<Entry>& entries) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + unmasked(key.str());
    if (const auto* inner = node.as_table()) {
      flatten(*inner, name + ".", file, entries);
    } else {
      const toml::source_position position = node.source().begin;
      entries.push_back({{name, to_json(node), at_line(file, position.line)}, position});
    }
  }
}

std::string cause_of(const toml::parse_error& error, std::string_view text) {
  std::string cause = unmasked(error.description(), '?');
  const auto lines = split(text, '\n');
  const auto [line, column] = error.source().begin;  // From 1. A masked column is a byte.
  if (line > 0 && line <= lines.size() && column > 0 && column <= lines[line - 1].size() &&
      static_cast<unsigned char>(lines[line - 1][column - 1]) >= 0x80) {
    cause += "; a character beyond ASCII, such as a curly quote, belongs inside straight quotes";
  }
  if (line > 0 && line <= lines.size() && trim(lines[line - 1]).starts_with("env."))
    cause += "; beside env, a parameter's key needs quotes, as in \"env.load\"";
  return cause;
}

// In the file's order, which is the order of the grid's columns.
std::vector<Entry> entries_of(std::string_view text, const std::string& file) {
  std::vector<Entry> entries;
  try {
    flatten(parse_masked(text), "", file, entries);
  } catch (const toml::parse_error& error) {
    throw InputError(at_line(file, error.source().begin.line), cause_of(error, text));
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.position < b.position; });
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (entry - entries.begin() > 1000)
      throw InputError(entry->place, "the study has too many keys");
    // TOML tells "dqn.rate" from dqn.rate, and a study does not.
    if (std::any_of(entries.begin(), entry, [&](const Entry& e) { return e.key == entry->key; })) {
      throw InputError(entry->place, entry->key + " is set twice");
    }
  }
  return entries;
}

// A table stands for each of its keys.
void add_flattened(const Assignment& given, std::vector<Assignment>& all) {
  if (!given.value.is_object()) return all.push_back(given);
  for (const auto& item : given.value.items()) {
    add_flattened({given.key + "." + item.key(), item.value(), given.place}, all);
  }
}

StudyKind kind_of(const std::vector<Entry>& entries, std::span<const Assignment> overrides,
                  const std::string& file) {
  std::vector<Assignment> all(entries.begin(), entries.end());
  all.insert(all.end(), overrides.begin(), overrides.end());
  const bool has_env = std::any_of(all.begin(), all.end(),
                                   [](const Assignment& entry) { return entry.key == "env"; });
  for (const Assignment& entry : all) {
    if (entry.key == "study") return study_kind(entry.value, has_env, entry.place);
  }
  throw InputError(
      at_line(file, 1),
      R"(begin with study = "identity" or study = "reward" or study = "control" or study = "offline")");
}

void add_axis(Study& study, const std::string& name, const Assignment& entry,
              const std::function<Json(const Json&)>& checked) {
  if (!entry.value.is_array() || entry.value.empty()) {
    throw InputError(entry.place, "the grid's " + name + " needs a list of values");
  }
  GridAxis axis{name, Json::array(), entry.place};
  std::set<std::string> seen;
  for (const Json& item : entry.value) {
    const Json value = checked(item);
    if (!seen.insert(to_text(value)).second) {
      throw InputError(entry.place, "the grid's " + name + " lists " + to_text(value) + " twice");
    }
    axis.values.push_back(value);
  }
  study.grid.push_back(axis);
}

void add_axis_of_setting(Study& study, const std::string& name, const Assignment& entry) {
  const Setting setting = find_setting(study.settings.kind(), name, entry.place);
  if (!setting.fits_grid()) {
    throw InputError(entry.place, name + " is a list already; set it outside [grid]");
  }
  if (name.starts_with("rename.")) throw InputError(entry.place, "set " + name + " outside [grid]");
  add_axis(study, name, entry, [&](const Json& item) {
    if (setting.is_one_list() && !item.is_array()) {
      throw InputError(entry.place,
                       "the grid's " + name + " needs a list of lists, as in [[32, 16], [64, 16]]");
    }
    return setting.checked(item, entry.place);
  });
}

// In a file the grid wins over a plain value. On the command line the later one wins.
void apply(Study& study, const Assignment& entry, bool is_override,
           std::span<const Trainer> trainers) {
  constexpr std::string_view kGrid = "grid.";
  const bool in_grid = entry.key.starts_with(kGrid);
  const std::string name = entry.key.substr(in_grid ? kGrid.size() : 0);
  if (entry.key == "study") {
    if (entry.value == name_of(study.settings.kind())) return;
    throw InputError(entry.place, "the kind of a study cannot be changed");
  }
  if (is_override)
    std::erase_if(study.grid, [&](const GridAxis& axis) { return axis.name == name; });
  if (const Trainer* owner = owner_of_key(name, study.settings.kind(), trainers, entry.place)) {
    study.trainer_keys[name] = owner->name;
    const auto checked = [&](const Json& value) {
      return checked_argument({name, value, entry.place});
    };
    if (in_grid) return add_axis(study, name, entry, checked);
    study.trainer_values[name] = checked(entry.value);
    return;
  }
  if (in_grid) return add_axis_of_setting(study, name, entry);
  study.settings.set(name, entry.value, entry.place);
}

}  // namespace

Json parse_value(const std::string& text) {
  try {
    const toml::table table = parse_masked("value = " + text);
    if (table.size() == 1) return to_json(*table.get("value"));
  } catch (const toml::parse_error&) {
    // Not TOML, so it is taken as text, and the setting says whether that will do.
  }
  const std::string_view bare = trim(text);
  if (const auto number = parse_number(bare)) return *number;  // Such as .5, which TOML lacks.
  if (!bare.starts_with('[') || !bare.ends_with(']') || bare.rfind('[') != 0)
    return std::string(bare);
  Json words = Json::array();
  for (const std::string_view word : split(bare.substr(1, bare.size() - 2), ',')) {
    words.push_back(parse_value(std::string(word)));
  }
  return words;
}

std::vector<Assignment> parse_assignments(std::span<const std::string> texts) {
  std::vector<Assignment> all;
  for (const std::string& text : texts) {
    const std::string place = "--set " + text;
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(place, "write KEY=VALUE, as in dqn.updates=1000");
    std::string key(trim(std::string_view(text).substr(0, equals)));
    std::erase_if(key, [](char letter) { return letter == '"' || letter == '\''; });
    add_flattened({key, parse_value(text.substr(equals + 1)), place}, all);
  }
  return all;
}

Study parse_study(std::string_view text, const std::string& file,
                  std::span<const Assignment> overrides, std::span<const Trainer> trainers) {
  const std::vector<Entry> entries = entries_of(text, file);
  Study study{file, {}, Settings(kind_of(entries, overrides, file)), {}};
  for (const Entry& entry : entries) apply(study, entry, false, trainers);
  for (const Assignment& entry : overrides) apply(study, entry, true, trainers);
  return study;
}

namespace {

Study find_study(const std::string& source, std::span<const Assignment> overrides,
                 const std::string& encoding, std::span<const Trainer> trainers) {
  if (source.empty()) return parse_study("", "the study", overrides, trainers);
  for (const Preset& preset : presets()) {
    if (preset.name == source)
      return parse_study(preset.text, "preset " + source, overrides, trainers);
  }
  std::error_code ignored;
  if (!std::filesystem::exists(source, ignored)) {
    throw InputError(source,
                     source.find_first_of("./") != std::string::npos
                         ? "no such file"
                         : "no such file, and " + unknown("preset", source, names_of(presets())));
  }
  Study study =
      parse_study(read_text(source, kMaxFileBytes, encoding), source, overrides, trainers);
  study.base = std::filesystem::path(source).parent_path();
  return study;
}

}  // namespace

Study load_study(const std::string& source, std::span<const Assignment> overrides,
                 const std::string& encoding, std::span<const Trainer> trainers) {
  Study study = find_study(source, overrides, encoding, trainers);
  study.encoding = encoding;
  return study;
}

void apply_overrides(Settings& settings, std::span<const Assignment> overrides) {
  for (const Assignment& entry : overrides) {
    if (!find_setting(settings.kind(), entry.key, entry.place).fits_grid()) {
      throw InputError(entry.place,
                       entry.key + " is a list for `tacit sweep`, and has no effect here");
    }
    if (entry.key.starts_with("discounts."))
      throw InputError(entry.place, entry.key + " is for `tacit sweep`; here set discount");
    settings.set(entry.key, entry.value, entry.place);
  }
}

}  // namespace tacit
