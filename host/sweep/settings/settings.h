// The settings of a study. host/sweep/settings/settings_table.cpp lists them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/json.h"
#include "nets/shape.h"

namespace tacit {

// The identity study has other settings in a world of the user's choice than in the paper's car.
enum class StudyKind { kIdentity, kReward, kControl, kIdentityInEnv, kOffline };

// As the key `study` gives it.
std::string name_of(StudyKind kind);

// What a setting accepts.
struct Domain {
  enum class Type { kBoolean, kInteger, kReal, kText };

  Type type = Type::kText;
  double low = 0;
  double high = 0;
  bool excludes_low = false;
  bool excludes_high = false;
  bool allows_infinity = false;
  bool allows_auto = false;
  std::vector<std::string> choices = {};  // For text; empty allows any.
};

struct Setting {
  enum class Form {
    kSingle,
    kWidths,     // A list that is one value.
    kNumbers,    // The same, of any length.
    kParameter,  // Of a world, whose file says what it takes. NAME in its key stands for any name.
    kWorld,      // One world, which a manifest keeps as an axis with what it holds.
    kList,       // A list that every run uses whole.
    kAxis,       // A list with runs for each item.
    kSeeds,      // An axis that may be given as a count.
  };

  std::string name;
  Form form;
  Domain domain;
  Json fallback;
  std::string meaning;

  bool is_axis() const {
    return form == Form::kAxis || form == Form::kSeeds || form == Form::kWorld;
  }
  bool is_one_list() const { return form == Form::kWidths || form == Form::kNumbers; }
  // A simulator's parameter may be true or false, or the file of a table.
  bool takes_flags() const {
    return form == Form::kParameter && (name.starts_with("env.") || name.starts_with("rewards."));
  }
  bool fits_grid() const {
    return form == Form::kSingle || form == Form::kParameter || is_one_list();
  }

  // In words, as in "a whole number from 1 to 16".
  std::string accepts() const;
  // The value in its one normal form. Throws InputError.
  Json checked(const Json& value, const std::string& place) const;
};

const std::vector<Setting>& settings_table(StudyKind kind);
Setting find_setting(StudyKind kind, std::string_view name, const std::string& place);

// Whether a key has the form of a world's parameter, which has no value unless it is set.
bool is_parameter_key(std::string_view key);

// For one run, by the rules of a study's "epsilons" and "seeds". Both throw InputError.
double checked_epsilon(const Json& value, const std::string& place);
std::int64_t checked_seed(const Json& value, const std::string& place);

// A checked value for every setting of one kind of study.
class Settings {
 public:
  explicit Settings(StudyKind kind);

  void set(const std::string& name, const Json& value, const std::string& place);

  void erase_parameter(const std::string& name);

  // A copy without the axes, which may be long and which no single run reads.
  Settings without_axes() const;

  StudyKind kind() const { return kind_; }
  const Json& all() const { return values_; }
  const Json& at(const std::string& name) const { return values_.at(name); }
  double real(const std::string& name) const { return to_double(at(name)); }
  // For a setting that may be "auto".
  double real_or(const std::string& name, double automatic) const {
    return is(name, "auto") ? automatic : real(name);
  }
  float real32(const std::string& name) const { return static_cast<float>(real(name)); }
  int integer(const std::string& name) const { return at(name).get<int>(); }
  bool flag(const std::string& name) const { return at(name).get<bool>(); }
  bool is(const std::string& name, const std::string& choice) const { return at(name) == choice; }
  std::vector<int> widths(const std::string& name) const {
    return at(name).get<std::vector<int>>();
  }

  Activation activation(const std::string& name) const {
    return is(name, "tanh") ? Activation::kTanh : Activation::kRelu;
  }

  // Those that were set and begin with this, by the rest of their key.
  std::map<std::string, Json> parameters(const std::string& prefix) const;

  bool was_set(const std::string& name) const { return places_.contains(name); }
  // Where the user set the first of these that is not at its default.
  std::string place(std::initializer_list<std::string> names) const;
  // For settings that must fit together. Throws InputError.
  void require(bool holds, std::initializer_list<std::string> names, const std::string& rule) const;

 private:
  Settings(StudyKind kind, std::map<std::string, std::string> places)
      : kind_(kind), places_(std::move(places)) {}

  StudyKind kind_;
  Json values_;
  std::map<std::string, std::string> places_;
};

}  // namespace tacit
