// A world of the control study: a built-in one, or a user's file.
#pragma once

#include <filesystem>

#include "host/sweep/experiment.h"
#include "host/worlds/compile/world_file.h"
#include "host/worlds/world_tables.h"
#include "kernels/dense/control_kernels.h"
#include "tacit/control.h"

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

  // Reads the files that the study gives for its tables.
  void load_tables(const Study& study, const Context& context);
  // Adds a file to those whose numbers a result folder records.
  void record_file(const std::string& name, const Json& numbers) { recorded_[name] = numbers; }
  std::vector<std::string> table_names() const;

  const WorldFacts& facts() const { return facts_; }
  const WorldSizes& sizes() const { return facts_.defaults.sizes; }
  ActionBox box() const;  // Empty where actions are discrete.
  // Worlds that agree on this run in the same kernels.
  const WorldFile* code() const { return file_.get(); }
  // Empty for a built-in world.
  std::string compiler(const Backend& backend) const {
    return file_ ? file_->compiler(backend.name() == "cuda") : "";
  }
  // With the parameters that are set as env.NAME, and then those set as rewards.AGENT.NAME.
  ControlEnv env(const Settings& settings, const std::string& agent = "",
                 TableRows rows = {}) const;
  // The fewest that any of its tables with held-out rows has, or 0 without such a table.
  int held_out_blocks(const Settings& settings, const std::string& agent = "") const;
  // For a row's status, and then in a sentence that begins with the world.
  static std::string status_of(const WorldFault& fault);
  InputError explain(const WorldFault& fault) const;

  // With no tasks, it only compiles what the CPU needs.
  template <class Kernel>
  std::vector<typename Kernel::Result> run(Backend& backend,
                                           std::vector<typename Kernel::Task> tasks,
                                           const OnProgress& on_progress) const {
    if (!file_) return backend.run<Kernel>(tasks, on_progress);
    for (auto& task : tasks)
      Kernel::each_world(task.settings, [&](AnyWorld& world) { place_tables(world, backend); });
    const WorldFile::Kernel code(*file_, Kernel::kTemplate);
    return backend.run<Kernel>(tasks, on_progress, &code);
  }

 private:
  std::string stored_path() const { return "envs/" + name_ + ".h"; }
  void set_parameter(AnyWorld& world, std::size_t index, const std::string& key,
                     const Settings& settings) const;
  bool is_table(std::size_t index) const {
    return facts_.parameters[index].type == WorldFacts::Parameter::Type::kTable;
  }
  // The setting that gives an agent this parameter, if any does.
  std::optional<std::string> key_for(std::size_t index, const Settings& settings,
                                     const std::string& agent) const;
  InputError lacks_table(std::size_t index) const;
  void put_table(AnyWorld& world, std::size_t index, const WorldTable& table) const;
  void place_tables(AnyWorld& world, Backend& backend) const;
  void check_what_it_writes(const AnyWorld& world) const;

  std::string name_;
  std::string place_;  // Its file or its name, for messages.
  std::vector<std::string> parameters_, measures_;
  std::string hash_, text_;       // Of its file.
  std::filesystem::path folder_;  // The result folder that holds that file, if it came from one.
  std::shared_ptr<const WorldFile> file_;
  WorldFacts facts_;
  WorldTables tables_;
  Json recorded_ = Json::object();
};

// Refuses a key of the study that is a parameter of none of these worlds, and reads their tables.
void apply_parameters(const Study& study, std::span<ControlWorld> worlds, const Context& context);

}  // namespace tacit
