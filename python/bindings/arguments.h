// The arguments of one call, by name. An error names each as the command line's flag, so that both
// fronts give the same message. All of these throw InputError.
#pragma once

#include "python/bindings/convert.h"
#include "tacit/tacit.h"

namespace tacit::python {

// As in "--reward-step".
std::string flag_of(std::string name);

// These are made for bool, int, double and std::string.
template <class Type>
Type typed(const Json& value, const std::string& place);

class Arguments {
 public:
  explicit Arguments(nb::handle given) : given_(nb::cast<nb::dict>(given)) {}

  // None if it was not given.
  nb::object object(const char* name) const { return given_.get(name, nb::none()); }
  bool has(const char* name) const { return !object(name).is_none(); }
  Json json(const char* name) const { return from_python(object(name), flag_of(name)); }

  template <class Type>
  Type get(const char* name) const {
    return typed<Type>(json(name), flag_of(name));
  }

  template <class Type>
  std::optional<Type> maybe(const char* name) const {
    return has(name) ? std::optional(get<Type>(name)) : std::nullopt;
  }

  // One value stands for a list of it.
  template <class Type>
  std::vector<Type> list(const char* name) const {
    std::vector<Type> items;
    const Json given = json(name);
    if (given.is_null()) return items;
    for (const Json& item : given.is_array() ? given : Json::array({given}))
      items.push_back(typed<Type>(item, flag_of(name)));
    return items;
  }

  // An object, which is empty if it was not given.
  Json mapping(const char* name) const;

  World world() const;
  std::optional<double> epsilon() const;
  std::int64_t seed() const;
  Renames renames() const;
  // Each mapping in the list "settings", and then the arguments that stand for a setting.
  Overrides settings() const;

 private:
  nb::dict given_;
};

// From a tuple of its kind and its file, table or arrays.
PolicyInput policy_of(nb::handle given);

}  // namespace tacit::python
