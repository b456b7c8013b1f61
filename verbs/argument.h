// One value that a front was given. An error names it as the command line's flag, so that both
// fronts give the same message. All of these throw InputError.
#pragma once

#include <any>

#include "host/base/json.h"
#include "tacit/tacit.h"

namespace tacit {

struct Argument {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::string flag;
  Json value;
  std::string text = {};  // The value as the user wrote it.
  std::any object = {};   // In place of a value: a world, a table or the like, from memory.

  std::string place() const { return flag + " " + text; }
};

// A value as it would stand on the command line, or dots for a long one.
std::string written_as(const Json& value);

// `takes` is as in "a number".
[[noreturn]] void refuse_value(const Json& value, const std::string& place, const char* takes);

// A mapping stands for each of its keys. `written` is what comes before a value on the command
// line, as in "--set ".
void add_settings(Overrides& all, const std::string& key, const Json& value,
                  const std::string& written);

// Each sets a request's member. An object is moved, since a table may be large.
void read_into(bool& member, Argument& given);
void read_into(int& member, Argument& given);
void read_into(std::int64_t& member, Argument& given);
void read_into(double& member, Argument& given);
void read_into(std::string& member, Argument& given);
void read_into(Renames& member, Argument& given);
void read_into(BackendChoice& member, Argument& given);
void read_into(Precision& member, Argument& given);
void read_into(PolicyInput& member, Argument& given);
void read_into(Trainer& member, Argument& given);
void read_into(std::array<PolicySet, 2>& member, Argument& given);

// A file, or its rows in either of two forms.
template <class Arrays>
void read_into(std::variant<std::string, Arrays, InputTable>& member, Argument& given) {
  if (auto* table = std::any_cast<InputTable>(&given.object)) {
    member = std::move(*table);
  } else if (auto* arrays = std::any_cast<Arrays>(&given.object)) {
    member = std::move(*arrays);
  } else {
    read_into(member.template emplace<std::string>(), given);
  }
}

template <class Type>
void read_into(std::optional<Type>& member, Argument& given) {
  read_into(member.emplace(), given);
}

template <class Type>
Type typed(const Json& value, const std::string& place);

// One value stands for a list of it.
template <class Type>
void read_into(std::vector<Type>& member, Argument& given) {
  if constexpr (std::is_same_v<Type, World> || std::is_same_v<Type, Trainer>) {
    member = std::any_cast<std::vector<Type>>(std::move(given.object));
  } else {
    member.clear();
    for (const Json& item : given.value.is_array() ? given.value : Json::array({given.value}))
      member.push_back(typed<Type>(item, given.flag));
  }
}

template <class Type>
Type typed(const Json& value, const std::string& place) {
  Argument given{place, value};
  Type member{};
  read_into(member, given);
  return member;
}

}  // namespace tacit
