// The keyword arguments of one call from the package. All of these throw InputError.
#pragma once

#include "python/bindings/convert.h"
#include "verbs/verb.h"

namespace tacit::python {

class Call;

class Keywords {
 public:
  explicit Keywords(nb::handle given) : given_(nb::cast<nb::dict>(given)) {}

  // None if it was not given.
  nb::object object(const std::string& name) const { return given_.get(name.c_str(), nb::none()); }
  bool has(const std::string& name) const { return !object(name).is_none(); }
  Json json(const std::string& name) const { return from_python(object(name), "--" + name); }

  template <class Type>
  Type get(const std::string& name) const {
    return typed<Type>(json(name), "--" + name);
  }

  // Those that the table has. A trainer among them runs its Python code through `call`.
  Arguments for_options(const Options& options, Call* call = nullptr) const;

  // From "set", and from the keywords that stand for one of a world's settings or for δ.
  Overrides settings() const;

 private:
  nb::dict given_;
};

}  // namespace tacit::python
