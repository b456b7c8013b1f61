// The command line of tacit: flags in, one command run.
#include <CLI/CLI.hpp>

#include "host/cli/commands.h"
#include "host/cli/guard.h"
#include "host/results/build.h"

namespace tacit {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version", "tacit " + build_id());
    app_.option_defaults()->always_capture_default();
    add_demo();
    add_sweep();
    add_train();
    add_attack();
    add_account();
    add_info();
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (!app_.get_subcommands().empty()) return status_;
    std::cerr << app_.help();
    return 2;
  }

 private:
  template <class Flags>
  CLI::App& add_command(const std::string& name, const std::string& description,
                        const std::string& example, const Flags& flags, int (*run)(const Flags&)) {
    return *app_.add_subcommand(name, description)
                ->footer("Example: tacit " + name + " " + example)
                ->callback([this, &flags, run] { status_ = run(flags); });
  }

  static void add_json(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print the results as one JSON object");
  }

  static void add_compute(CLI::App& command, ComputeFlags& flags) {
    command.add_option("--backend", flags.backend, "Where the kernels run")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
    command.add_option("--threads", flags.threads, "Host threads")
        ->check(CLI::Range(1, 1024))
        ->default_str("all cores");
    add_json(command, flags.json);
  }

  static void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
    command.add_option("--set", overrides, "Set a key of `tacit info --settings` to a TOML value")
        ->type_name("KEY=VALUE")
        ->default_str("")
        ->allow_extra_args(false);
  }

  static void add_number(CLI::App& command, const std::string& flag,
                         std::optional<std::string>& text, const std::string& description) {
    command.add_option(flag, text, description)->type_name("NUMBER");
  }

  static void add_world(CLI::App& command, WorldFlags& flags) {
    command.add_option("--map", flags.map, "A built-in map, or a map file")->required();
    add_number(command, "--wind", flags.wind, "The chance that a move slips sideways [0.001]");
    command.add_option("--rewards", flags.rewards, "Per tile [S=-1,F=-1,O=-10,H=-10,A=10,G=10]");
    add_number(command, "--discount", flags.discount, "Of future rewards [0.99]");
    add_overrides(command, flags.overrides);
  }

  void add_demo() {
    CLI::App& command = add_command("demo", "Run a small version of both studies",
                                    "--out results/demo", sweep_, run_demo_command);
    command.add_option("--out", sweep_.out, "The folder for both result folders")->required();
    add_compute(command, sweep_.compute);
  }

  void add_sweep() {
    CLI::App& command =
        add_command("sweep", "Run a study into a result folder, or resume it",
                    "reward --out results/reward --set seeds=2", sweep_, run_sweep_command);
    command.add_option("study", sweep_.study, "A TOML file, or a preset of `tacit info`")
        ->required();
    command.add_option("--out", sweep_.out, "The result folder")->required();
    add_overrides(command, sweep_.overrides);
    add_compute(command, sweep_.compute);
  }

  void add_train() {
    CLI::App& command =
        add_command("train", "Train one policy on a lake",
                    "--map 5x5-ring --method dqn-dp-adam --epsilon 1 --out policy.csv", train_,
                    run_train_command);
    add_world(command, train_.world);
    command.add_option("--method", train_.method, "A method of `tacit info`")->required();
    add_number(command, "--epsilon", train_.epsilon, "The privacy budget, or inf");
    add_number(command, "--delta", train_.delta, "The δ of the guarantee [1e-5]");
    command.add_option("--seed", train_.seed, "As in a sweep")->type_name("NUMBER");
    command.add_option("--out", train_.out, "Write the policy to this CSV file");
    add_compute(command, train_.compute);
  }

  void add_attack() {
    CLI::App& command =
        add_command("attack", "Recover a lake's reward from a policy",
                    "--map 5x5-ring --policy policy.csv", attack_, run_attack_command);
    add_world(command, attack_.world);
    command.add_option("--policy", attack_.policy, "CSV with the columns state,action")->required();
    command.add_option("--attack", attack_.attack, "An attack of `tacit info`");
    add_number(command, "--l1-weight", attack_.l1_weight, "The price on the reward's size [0.1]");
    add_number(command, "--shuffles", attack_.shuffles, "Shuffles behind the chance level [99]");
    add_compute(command, attack_.compute);
  }

  void add_account() {
    CLI::App& command = add_command("account", "Turn DP-SGD's noise into ε, or ε into noise",
                                    "--sample-rate 0.0256 --steps 500 --delta 1e-5 --epsilon 1",
                                    account_, run_account_command);
    command
        .add_option("--sample-rate", account_.sample_rate, "The chance that a step takes a record")
        ->required()
        ->default_str("");
    command.add_option("--steps", account_.steps, "Steps that may take it")
        ->required()
        ->default_str("");
    command.add_option("--delta", account_.delta, "The δ of the guarantee");
    command.add_option("--sigma", account_.sigma, "The noise, in units of the clip norm");
    command.add_option("--epsilon", account_.epsilon, "The budget to calibrate the noise to");
    command.add_option("--accountant", account_.accountant, "Rényi DP")
        ->check(CLI::IsMember({"rdp"}));
    add_json(command, account_.json);
  }

  void add_info() {
    CLI::App& command = add_command("info", "List the build, devices, presets, methods and maps",
                                    "--settings", info_, run_info_command);
    command.add_flag("--settings", info_.settings,
                     "List every setting, with its default and meaning");
    add_json(command, info_.json);
  }

  CLI::App app_{"What does a trained policy give away, and what does hiding it cost?", "tacit"};
  SweepFlags sweep_;
  TrainFlags train_;
  AttackFlags attack_;
  AccountFlags account_;
  InfoFlags info_;
  int status_ = 0;
};

}  // namespace
}  // namespace tacit

int main(int count, char** arguments) {
  return tacit::run_guarded("tacit", [&] { return tacit::CommandLine().run(count, arguments); });
}
