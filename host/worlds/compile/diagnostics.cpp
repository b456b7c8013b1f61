#include "host/worlds/compile/diagnostics.h"

#include <algorithm>
#include <charconv>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

using OutputLines = std::vector<std::string_view>;

// What follows `mark` in a line; empty if it is not there.
std::string_view text_after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == std::string_view::npos ? "" : line.substr(at + mark.size());
}

// GCC and Clang write FILE:LINE, and NVRTC writes FILE(LINE). It is 0 for any other file.
std::size_t users_line(std::string_view line) {
  std::size_t number = 0;
  const std::string_view rest = text_after(line, kWorldHeader);
  if (line.starts_with(kWorldHeader) && !rest.empty())
    std::from_chars(rest.data() + 1, rest.data() + rest.size(), number);
  return number;
}

// Those of envs/world_facts.h, which need no more words.
std::vector<std::string_view> own_messages(const OutputLines& lines) {
  std::vector<std::string_view> messages;
  for (const std::string_view line : lines) {
    std::string_view message = text_after(text_after(line, "error: "), "tacit: ");
    if (message.ends_with('"')) message.remove_suffix(1);
    if (!message.empty()) messages.push_back(message);
  }
  return messages;
}

}  // namespace

InputError explain_compile_error(const std::string& output, const SourceFile& world,
                                 const std::string& target) {
  constexpr std::size_t kShownLines = 30;
  const OutputLines lines = split(trim(output), '\n');
  const auto error = std::find_if(lines.begin(), lines.end(),
                                  [](auto line) { return !text_after(line, "error: ").empty(); });
  if (error != lines.end() && !own_messages({*error}).empty())
    return {world.name, fmt::format("{}", fmt::join(own_messages(lines), "; "))};
  // An error in a template comes after the user's line that led there, and one in a macro before.
  std::size_t number = 0;
  for (auto line = lines.begin(); line != lines.end() && (line <= error || number == 0); ++line) {
    if (users_line(*line) > 0) number = users_line(*line);
  }

  std::string cause =
      error == lines.end() ? "it does not compile" : std::string(text_after(*error, "error: "));
  const OutputLines source = split(world.text, '\n');
  const bool has_line = number > 0 && number <= source.size();
  if (has_line) cause += fmt::format("\n    {}", trim(source[number - 1]));
  cause += fmt::format("\n\nThe compiler for {} said:\n{}{}", target,
                       fmt::join(std::span(lines).first(std::min(lines.size(), kShownLines)), "\n"),
                       lines.size() > kShownLines ? "\n..." : "");
  return {has_line ? at_line(world.name, number) : world.name,
          replaced(cause, kWorldHeader, world.name)};
}

}  // namespace tacit
