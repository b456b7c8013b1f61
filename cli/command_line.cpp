#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/console.h"
#include "cli/guard.h"
#include "host/base/build.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "verbs/values.h"
#include "verbs/verb.h"

namespace tacit {
namespace {

using Words = std::vector<std::string>;

void add_flag(CLI::App& command, const Option& option) {
  using enum Takes;
  const Takes takes = option.takes;
  if (takes == kSwitch) {
    command.add_flag(option.flag(), option.help);
    return;
  }
  CLI::Option* flag = command.add_option(option.is_positional ? option.name : option.flag(),
                                         CLI::callback_t(), option.help);
  flag->required(option.is_required)
      ->type_name(!option.shape.empty() ? option.shape
                  : takes == kNumber    ? "NUMBER"
                                        : "TEXT")
      ->default_str(option.is_required ? "" : option.shown_default);
  const bool is_list = takes == kTexts || takes == kNumbers;
  if (is_list || takes == kNamedTexts || takes == kNamedNumbers || takes == kSettings)
    flag->take_all();
  if (is_list && !option.is_positional) flag->delimiter(',');
  // A further word would be taken from a command that has positional arguments.
  const bool has_positionals = !command.get_options(&CLI::Option::get_positional).empty();
  if (is_list && (option.is_positional || !has_positionals))
    flag->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  if (takes == kPolicySets) flag->expected(2);
}

void add_command(CLI::App& app, const Verb& verb) {
  CLI::App& command = *app.add_subcommand(verb.name, verb.summary);
  command.footer("Example: tacit " + verb.name + " " + verb.example);
  for (const Option& option : verb.options) {
    if (option.has_flag()) add_flag(command, option);
  }
  command.add_flag("--json", "Print the results as one JSON object");
}

// From each use of a flag such as --weights peak=0.4,wear=0.02.
Json named_values(const Option& option, const Words& uses) {
  Json values = Json::object();
  for (const std::string& use : uses) {
    const std::string text = valid_text(use);
    const std::string place = option.flag() + " " + text;
    for (const std::string_view item : split(text, ',')) {
      const std::size_t equals = item.find('=');
      const std::string name(trim(item.substr(0, equals)));
      if (equals == std::string_view::npos || name.empty() || equals + 1 == item.size())
        throw InputError(place,
                         fmt::format("{} is not {}", quote(item), split(option.shape, ',')[0]));
      if (values.contains(name)) throw InputError(place, quote(name) + " is given twice");
      const std::string value(trim(item.substr(equals + 1)));
      values[name] = option.takes == Takes::kNamedTexts ? Json(value) : parse_value(value);
      if (option.takes == Takes::kNamedNumbers && !values[name].is_number())
        throw InputError(place, quote(value) + " is not a number");
    }
  }
  return values;
}

Argument argument_of(const Option& option, const CLI::Option& flag) {
  using enum Takes;
  const Words words = flag.reduced_results();
  Argument argument{option.flag(), words, fmt::format("{}", fmt::join(words, ","))};
  switch (option.takes) {
    case kTexts:
    case kPolicySets:
      break;
    case kSwitch:
      argument.value = flag.as<bool>();
      break;
    case kNumber:
      argument.value = parse_value(words.front());
      break;
    case kNumbers:
      for (Json& item : argument.value) item = parse_value(to_text(item));
      break;
    case kNamedTexts:
    case kNamedNumbers:
      argument.value = named_values(option, words);
      break;
    case kSettings:
      argument.object = parse_overrides(words);
      break;
    default:
      argument.value = words.front();
  }
  return argument;
}

void run_command(const Verb& verb, const CLI::App& command) {
  Arguments given(verb.options);
  for (const Option& option : verb.options) {
    if (!option.has_flag()) continue;
    const CLI::Option& flag = *command[option.is_positional ? option.name : option.flag()];
    if (!flag.empty()) given.add(option.name, argument_of(option, flag));
  }
  given.check_combination(verb.name);
  const bool as_json = command["--json"]->as<bool>();
  given.is_command = true;
  if (!as_json) given.show_early = print;
  Context context = console_context();
  given.fill(context);
  const Answer answer = verb.run(given, context);
  as_json ? print_json(answer.fields) : print(answer.text);
  if (!answer.failure.empty()) throw std::runtime_error(answer.failure);
}

}  // namespace

int run_command_line(int count, const char* const* arguments) {
  return run_guarded("tacit", [&] {
    CLI::App app("What does a trained policy give away, and what does hiding it cost?", "tacit");
    app.require_subcommand(0, 1);
    app.set_version_flag("--version", "tacit " + build_id());
    for (const Verb& verb : verbs()) add_command(app, verb);
    try {
      app.parse(count, arguments);
      for (const Verb& verb : verbs()) {
        if (app.got_subcommand(verb.name)) run_command(verb, *app.get_subcommand(verb.name));
      }
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    if (!app.get_subcommands().empty()) return 0;
    std::cerr << app.help();
    return 2;
  });
}

}  // namespace tacit
