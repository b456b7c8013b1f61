// A world of the control study: a built-in one, or a user's file.
#pragma once

#include <filesystem>

#include "host/sweep/experiment.h"
#include "host/worlds/compile/world_file.h"
#include "kernels/dense/control_kernels.h"

namespace tacit {

struct BuiltInEnv {
  std::string_view name;
  std::string_view description;
  WorldFacts facts;
};

std::span<const BuiltInEnv> built_in_envs();

// All of its functions throw InputError.
class ControlWorld {
 public:
  // `source` is a built-in world's name, or a file, which this compiles.
  ControlWorld(const std::string& source, const std::filesystem::path& base,
               const std::string& place, const Context& context);
  // As a result folder describes it. Nothing is compiled, so it has no facts and cannot be run.
  ControlWorld(const Json& described, const std::filesystem::path& folder);

  const std::string& name() const { return name_; }
  const std::vector<std::string>& parameters() const { return parameters_; }
  bool has_parameter(const std::string& parameter) const;
  const std::vector<std::string>& measures() const { return measures_; }
  std::vector<std::string> measure_columns() const;
  Json describe() const;
  // The copy that a result folder keeps. A built-in world has none.
  Files files() const;

  const WorldFacts& facts() const { return facts_; }
  // Worlds that agree on this run in the same kernels.
  const void* code() const { return file_.get(); }
  // Empty for a built-in world.
  std::string compiler(const Backend& backend) const {
    return file_ ? file_->compiler(backend.name() == "cuda") : "";
  }
  // With the parameters that are set as env.NAME, and then those set as rewards.AGENT.NAME.
  ControlEnv env(const Settings& settings, const std::string& agent = "") const;
  // For a row's status, and then in a sentence that begins with the world.
  static std::string status_of(const WorldFault& fault);
  InputError explain(const WorldFault& fault) const;

  // With no tasks, it only compiles what the CPU needs.
  template <class Kernel>
  std::vector<typename Kernel::Result> run(Backend& backend,
                                           const std::vector<typename Kernel::Task>& tasks,
                                           const OnProgress& on_progress) const {
    if (!file_) return backend.run<Kernel>(tasks, on_progress);
    const WorldFile::Kernel code(*file_, Kernel::kTemplate);
    return backend.run<Kernel>(tasks, on_progress, &code);
  }

 private:
  std::string stored_path() const { return "envs/" + name_ + ".h"; }
  void set_parameter(AnyWorld& world, std::size_t index, const std::string& key,
                     const Settings& settings) const;

  std::string name_;
  std::string place_;  // Its file or its name, for messages.
  std::vector<std::string> parameters_, measures_;
  std::string hash_, text_;       // Of its file.
  std::filesystem::path folder_;  // The result folder that holds that file, if it came from one.
  std::shared_ptr<const WorldFile> file_;
  WorldFacts facts_;
};

// Refuses a key of the study that is a parameter of none of these worlds.
void check_parameter_keys(const Study& study, std::span<const ControlWorld> worlds);

}  // namespace tacit
