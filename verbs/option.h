// A row of a verb's table of options. The command line makes a flag of each row, and Python takes a
// keyword of the same name. An option's default is that of the request's member, or of its setting.
#pragma once

#include <typeindex>

#include "verbs/argument.h"

namespace tacit {

// What a front turns into an Argument. The last four have no flag, since only a program has them.
enum class Takes {
  kSwitch,
  kText,
  kNumber,
  kTexts,
  kNumbers,
  kNamedTexts,    // NAME=TEXT,... or a mapping.
  kNamedNumbers,  // NAME=NUMBER,... or a mapping.
  kSettings,      // Its object is Overrides.
  kPolicy,        // This and the next two are files, or the same in memory.
  kPolicySets,
  kRows,
  kWorld,
  kWorlds,
  kTrainer,
  kTrainers,
};

struct Option {
  using Names = std::vector<std::string>;
  // Gives the value to use, or throws InputError.
  using Check = Json (*)(const Json& value, const std::string& place);

  std::string name;
  Takes takes;
  std::string help = {};
  std::string shape = {};          // Of its value in the help, as in "NAME,...".
  std::string shown_default = {};  // For the help.
  std::string setting = {};        // The key that it stands for, if any.
  bool is_required = false;
  bool is_positional = false;
  Names excluded = {};
  Names needed = {};  // One of them must be given too.
  Check check = nullptr;
  // By the type of a request, what sets its member.
  std::map<std::type_index, std::function<void(void*, Argument&)>> setters = {};

  bool has_flag() const { return takes < Takes::kWorld; }
  std::string flag() const { return has_flag() ? "--" + name : name; }

  Option required() const { return with(&Option::is_required, true); }
  Option positional() const { return required().with(&Option::is_positional, true); }
  Option excludes(const Names& others) const { return with(&Option::excluded, others); }
  Option needs(const Names& others) const { return with(&Option::needed, others); }
  Option shaped(const std::string& text) const { return with(&Option::shape, text); }
  Option by_default(const std::string& text) const { return with(&Option::shown_default, text); }
  Option checked_by(Check function) const { return with(&Option::check, function); }

  // A verb with several kinds of request names a member of each that has the option.
  template <class... Requests, class... Members>
  Option sets(Members Requests::*... members) const {
    Option option = *this;
    (option.setters.emplace(typeid(Requests),
                            [members](void* request, Argument& given) {
                              read_into(static_cast<Requests*>(request)->*members, given);
                            }),
     ...);
    return option;
  }

 private:
  template <class Member>
  Option with(Member Option::*member, const Member& value) const {
    Option option = *this;
    option.*member = value;
    return option;
  }
};

// With every default, and as yet without a world.
template <class Request>
Request blank_request() {
  if constexpr (std::is_default_constructible_v<Request>) {
    return {};
  } else {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
    return {World(nullptr)};
#pragma GCC diagnostic pop
  }
}

template <class Member>
constexpr Takes kTakes = std::is_arithmetic_v<Member> ? Takes::kNumber : Takes::kText;
template <class Type>
inline constexpr Takes kTakes<std::optional<Type>> = kTakes<Type>;
template <class Type>
inline constexpr Takes kTakes<std::vector<Type>> =
    std::is_arithmetic_v<Type> ? Takes::kNumbers : Takes::kTexts;
template <class Arrays>
inline constexpr Takes kTakes<std::variant<std::string, Arrays, InputTable>> = Takes::kRows;
template <>
inline constexpr Takes kTakes<bool> = Takes::kSwitch;
template <>
inline constexpr Takes kTakes<PolicyInput> = Takes::kPolicy;

// An option that takes what its members hold.
template <class Request, class Member, class... Others>
Option option(const std::string& name, const std::string& help, Member Request::*member,
              Others... others) {
  const Option made = Option{name, kTakes<Member>, help}.sets(member, others...);
  if constexpr (std::is_arithmetic_v<Member> || std::is_same_v<Member, std::string> ||
                std::is_same_v<Member, std::vector<int>>) {
    const Json value = blank_request<Request>().*member;
    std::string text;
    for (const Json& item : value) text += (text.empty() ? "" : ",") + to_text(item);
    return made.by_default(text);
  } else {
    return made;
  }
}

// An option that stands for a setting of the reward study, or for all whose keys begin with `key`.
Option setting_option(const std::string& name, Takes takes, const std::string& key,
                      const std::string& help);

// A table may take in others, such as the shared ones below.
struct Options : std::vector<Option> {
  Options(const Option& option) : vector{option} {}
  Options(std::initializer_list<Options> parts) {
    for (const Options& part : parts) insert(end(), part.begin(), part.end());
  }

  const Option* find(const std::string& name) const;
};

// These stand for settings.
Option set_option();
Option weights_option();
Option rename_option();
Option delta_option();
Option sensitivity_option();

// A finite world, and its settings.
Options world_options();

// These set members of a Context.
Option encoding_option();
Options compute_options();

Json checked_epsilon_value(const Json& value, const std::string& place);
Json checked_seed_value(const Json& value, const std::string& place);

// The four forms in which an attacker may see a policy.
template <class Request>
Options policy_options() {
  return {option("policy", "CSV or .npy: each state's action, or its probability for each action",
                 &Request::policy),
          option("logits", "The same, with the inputs of a softmax", &Request::policy),
          option("q-values", "The same, with the value of each action", &Request::policy),
          option("trajectories", "CSV of what the agent was seen to do: episode,state,action",
                 &Request::policy)};
}

}  // namespace tacit
