#include "verbs/copied_default.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>
#include <vector>

namespace tacit {
namespace {

using SourceTokens = std::vector<std::string_view>;

bool is_in_source_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Words, numbers and single signs, without comments and strings. A directive keeps its words only.
SourceTokens source_tokens(std::string_view rest) {
  SourceTokens tokens;
  bool is_directive = false;
  const auto skip_past = [&](std::size_t place, std::size_t size) {
    rest.remove_prefix(place == std::string_view::npos ? rest.size() : place + size);
  };
  while (!rest.empty()) {
    const char first = rest.front();
    if (rest.starts_with("//")) {
      skip_past(rest.find('\n'), 0);
    } else if (rest.starts_with("/*")) {
      skip_past(rest.find("*/", 2), 2);
    } else if (first == '"') {
      skip_past(rest.find_first_of("\"\n", 1), 1);
    } else if (is_in_source_word(first)) {
      const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
      tokens.emplace_back(rest.begin(), std::ranges::find_if_not(rest, [&](char letter) {
                            return is_in_source_word(letter) ||
                                   (is_number && (letter == '.' || letter == '\''));
                          }));
      rest.remove_prefix(tokens.back().size());
    } else {
      is_directive = first == '#' || (is_directive && first != '\n');
      if (!is_directive && std::isspace(static_cast<unsigned char>(first)) == 0)
        tokens.push_back(rest.substr(0, 1));
      rest.remove_prefix(1);
    }
  }
  return tokens;
}

bool is_one_of_signs(std::string_view token, std::string_view signs) {
  return token.size() == 1 && signs.find(token) != std::string_view::npos;
}

struct Initializer {
  std::string_view name;
  std::span<const std::string_view> value;
};

// Of the members and constants outside functions. A default constructor's body counts as one.
std::vector<Initializer> initializers_in(const SourceTokens& tokens) {
  std::vector<Initializer> all;
  SourceTokens types;
  bool opens_scope = false;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == "struct" || *token == "class" || *token == "namespace") {
      opens_scope = true;
      if (token + 1 != tokens.end()) types.push_back(token[1]);
    }
    if (token == tokens.begin() || !is_one_of_signs(*token, "={[(;")) continue;
    if (std::exchange(opens_scope, false) && *token == "{") continue;
    if (*token == ";") continue;
    const std::string_view name = token[-1];
    const bool is_function = *token == "(" || name == "operator";
    const auto first = token;
    for (int depth = 0; token + 1 != tokens.end(); ++token) {
      depth += (is_one_of_signs(*token, "([{") ? 1 : 0) - (is_one_of_signs(*token, ")]}") ? 1 : 0);
      if (depth <= 0 && is_one_of_signs(*token, is_function ? ";}" : ";,")) break;
    }
    if (!is_function ||
        (std::ranges::count(types, name) > 0 && token - first > 1 && first[1] == ")"))
      all.push_back({name, {first, token}});
  }
  return all;
}

}  // namespace

std::optional<std::string> copy_of_default(std::string_view source, std::string_view member) {
  const SourceTokens tokens = source_tokens(source);
  for (const auto& [name, value] : initializers_in(tokens)) {
    if (name != member) {
      if (std::ranges::count(value, member) > 0) return std::string(name);
      continue;
    }
    for (const std::string_view word : value) {
      const bool is_name = std::isalpha(static_cast<unsigned char>(word.front())) != 0;
      // It is defined once, and used here.
      if (is_name && std::ranges::count(tokens, word) > 2) return std::string(word);
    }
  }
  return std::nullopt;
}

}  // namespace tacit
