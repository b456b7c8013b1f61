// A verb as both fronts see it: a table of options, and a function from their values to an answer.
#pragma once

#include "verbs/option.h"

namespace tacit {

// What a front was given for one call. It refers to the options. All of these throw InputError.
class Arguments {
 public:
  explicit Arguments(const Options& options) : options_(options) {}

  // A switch that is off, and a mapping that is empty, count as not given.
  void add(const std::string& name, Argument argument);
  void check_combination(const std::string& verb) const;

  bool has(const std::string& name) const { return given_.contains(name); }
  // Null if it was not given.
  const Json& value(const std::string& name) const;
  void require_one_policy(const std::string& verb) const;

  // Those of "set", and then the options that stand for a setting.
  Overrides settings() const;

  // Sets each member that an option names, and leaves the others.
  template <class Request>
  void fill(Request& request) {
    fill(typeid(Request), &request);
  }

  // With its world and its settings too, where it has them.
  template <class Request>
  Request request(const Context& context) {
    auto made = blank_request<Request>();
    if constexpr (requires { made.world; }) made.world = world(context);
    if constexpr (requires { made.settings; }) made.settings = settings();
    fill(made);
    return made;
  }

  // A command's results last only if they are written, while a program keeps what it is given.
  bool is_command = false;
  // If set, it hears of a part of the answer's text that is ready before the rest.
  std::function<void(const std::string&)> show_early;

 private:
  void fill(std::type_index type, void* request);
  World world(const Context& context) const;

  const Options& options_;
  std::map<std::string, Argument> given_;
};

// The command line prints one of the two forms, and Python's results hold both.
struct Answer {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  using Extra = std::variant<Json, std::vector<int>, std::vector<double>, std::vector<LinearLayer>>;

  Json fields;
  std::string text;
  std::map<std::string, Extra> extras = {};  // Further attributes in Python.
  std::string failure = {};                  // If any, the call fails with it, after the answer.
};

struct Verb {
  std::string name, summary;
  std::string example;  // Its arguments on the command line.
  Options options;
  Answer (*run)(Arguments& given, const Context& context);
};

// In the order of the help.
const std::vector<Verb>& verbs();

Answer answer_of(const LearnerCertificate& certificate);

}  // namespace tacit
