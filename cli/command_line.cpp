#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/guard.h"
#include "host/base/build.h"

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
    add_report();
    add_merge();
    add_train();
    add_check();
    add_attack();
    add_audit();
    add_release();
    add_hide();
    add_eavesdrop();
    add_account();
    add_info();
  }

  int run(int count, const char* const* arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (!app_.get_subcommands().empty()) return 0;
    std::cerr << app_.help();
    return 2;
  }

 private:
  template <class Flags>
  CLI::App& add_command(const std::string& name, const std::string& description,
                        const std::string& example, const Flags& flags, void (*run)(const Flags&)) {
    return *app_.add_subcommand(name, description)
                ->footer("Example: tacit " + name + " " + example)
                ->callback([&flags, run] { run(flags); });
  }

  static void add_json(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print the results as one JSON object");
  }

  static void add_encoding(CLI::App& command, std::string& encoding) {
    command
        .add_option("--encoding", encoding,
                    "Of the text files, or of one, as in old.csv=windows-1250")
        ->type_name("[FILE=]NAME,...")
        ->default_str("utf-8");
  }

  static void add_compute(CLI::App& command, ComputeFlags& flags) {
    command.add_option("--backend", flags.backend, "Where the kernels run")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
    command
        .add_option("--precision", flags.precision,
                    "tf32 and bf16 train the car's nets on tensor cores")
        ->check(CLI::IsMember({"fp32", "tf32", "bf16"}));
    command.add_option("--threads", flags.threads, "Host threads")
        ->check(CLI::Range(1, 1024))
        ->default_str("all cores");
    add_json(command, flags.json);
  }

  // It may be given several times.
  static CLI::Option* add_named(CLI::App& command, const std::string& flag,
                                std::vector<std::string>& uses, const std::string& form,
                                const std::string& description) {
    return command.add_option(flag, uses, description)
        ->type_name(form)
        ->default_str("")
        ->allow_extra_args(false);
  }

  static void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
    add_named(command, "--set", overrides, "KEY=VALUE",
              "Set a key of `tacit info --settings` to a TOML value");
  }

  static CLI::Option* add_renames(CLI::App& command, std::vector<std::string>& renames) {
    return add_named(command, "--rename", renames, "OURS=THEIRS,...",
                     "What the files call tacit's columns, as in state=from");
  }

  static void add_part_weights(CLI::App& command, std::vector<std::string>& weights) {
    add_named(command, "--weights", weights, "NAME=NUMBER,...",
              "The weight of each column reward:NAME");
  }

  static void add_force(CLI::App& command, bool& force) {
    command.add_flag("--force", force, "Run a linear program however large the world is");
  }

  static void add_mix_builds(CLI::App& command, bool& mix_builds) {
    command.add_flag("--mix-builds", mix_builds,
                     "Keep the runs of a build that may give other numbers");
  }

  static CLI::Option* add_number(CLI::App& command, const std::string& flag, Given& text,
                                 const std::string& description) {
    return command.add_option(flag, text, description)->type_name("NUMBER");
  }

  static void add_world(CLI::App& command, WorldFlags& flags) {
    auto* map = command.add_option("--map", flags.map, "A built-in map, or a map file");
    auto* wind = add_number(command, "--wind", flags.wind, "The chance that a move slips [0.001]");
    auto* rewards = command.add_option("--rewards", flags.rewards,
                                       "Per tile [S=-1,F=-1,O=-10,H=-10,A=10,G=10]");
    command.add_option("--mdp", flags.mdp, "CSV with state,action,next_state,probability,reward")
        ->excludes(map, wind, rewards);
    add_number(command, "--discount", flags.discount,
               "Of future rewards; 1 for a world that ends [0.99]");
    add_part_weights(command, flags.weights);
    add_renames(command, flags.renames);
    add_overrides(command, flags.overrides);
  }

  static void add_privacy(CLI::App& command, PrivacyFlags& flags, bool releases = false) {
    add_number(command, "--epsilon", flags.epsilon,
               releases ? "The privacy budget" : "The privacy budget, or inf")
        ->required(releases);
    add_number(command, "--delta", flags.delta, "The δ of the guarantee [1e-5]");
    add_number(
        command, "--sensitivity", flags.sensitivity,
        std::string("The L2 distance between rewards that ε covers") + (releases ? "" : " [1]"));
  }

  static void add_policy(CLI::App& command, PolicyFlags& flags) {
    command.add_option("--policy", flags.policy,
                       "CSV or .npy: each state's action, or its probability for each action");
    command.add_option("--logits", flags.logits, "The same, with the inputs of a softmax");
    command.add_option("--q-values", flags.q_values, "The same, with the value of each action");
    command.add_option("--trajectories", flags.trajectories,
                       "CSV of what the agent was seen to do: episode,state,action");
  }

  void add_demo() {
    CLI::App& command = add_command("demo", "Run a small version of each study",
                                    "--out results/demo", sweep_, run_demo_command);
    command.add_option("--out", sweep_.out, "The folder for their result folders")->required();
    add_mix_builds(command, sweep_.mix_builds);
    add_compute(command, sweep_.compute);
  }

  void add_sweep() {
    CLI::App& command =
        add_command("sweep", "Run a study into a result folder, or resume it",
                    "reward --out results/reward --set seeds=2", sweep_, run_sweep_command);
    command.add_option("study", sweep_.study, "A TOML file, or a preset of `tacit info`")
        ->required();
    command.add_option("--out", sweep_.out, "The result folder");
    command.add_option("--shard", sweep_.shard, "Run only part I of N, from 0, for `tacit merge`")
        ->type_name("I/N");
    command.add_flag("--dry-run", sweep_.dry_run, "Only count the runs, the memory and the disk");
    add_part_weights(command, sweep_.weights);
    add_renames(command, sweep_.renames);
    add_overrides(command, sweep_.overrides);
    add_mix_builds(command, sweep_.mix_builds);
    add_force(command, sweep_.force);
    add_encoding(command, sweep_.compute.encoding);
    add_compute(command, sweep_.compute);
  }

  void add_report() {
    CLI::App& command = add_command("report", "Write one HTML page, and each figure as SVG",
                                    "results/reward --x dqn.clip --y correlation --by method",
                                    report_, run_report_command);
    command.add_option("folders", report_.folders, "Result folders")->required()->default_str("");
    command.add_option("--out", report_.out,
                       "The page [report.html, in the folder if there is one]");
    auto* x = command.add_option("--x", report_.x, "Also plot against this axis of the study");
    auto* y = command.add_option("--y", report_.y, "The column to plot")->needs(x);
    x->needs(y);
    command.add_option("--by", report_.by, "Draw a line for each value of this column")->needs(x);
    command.add_option("--compare", report_.compare,
                       "CSV of published figures: size,method,epsilon,...");
    add_renames(command, report_.renames)->needs("--compare");
    command.add_option("--average", report_.average, "The mean, or the interquartile mean")
        ->check(CLI::IsMember({"mean", "iqm"}));
    add_encoding(command, report_.encoding);
    add_json(command, report_.json);
  }

  void add_merge() {
    CLI::App& command = add_command("merge", "Join the shards of a sweep into one result folder",
                                    "shards/* --out results/reward", merge_, run_merge_command);
    command.add_option("shards", merge_.request.shards, "The folder of every shard")
        ->required()
        ->default_str("");
    command.add_option("--out", merge_.request.out, "The result folder")->required();
    add_mix_builds(command, merge_.request.mix_builds);
    add_json(command, merge_.json);
  }

  void add_train() {
    CLI::App& command =
        add_command("train", "Train one policy",
                    "--map 5x5-ring --method dqn-dp-adam --epsilon 1 --out policy.csv", train_,
                    run_train_command);
    add_world(command, train_.world);
    command.add_option("--method", train_.method, "A method of `tacit info`")->required();
    add_privacy(command, train_.privacy);
    command
        .add_option("--seed", train_.seed,
                    "As in a sweep. A run with a seed protects nothing [0, or with a finite ε a "
                    "secret one]")
        ->type_name("NUMBER");
    command.add_option("--out", train_.out,
                       "Write the policy to this CSV file; with --env, its weights as safetensors");
    command.add_option("--q-values", train_.q_values, "Write the Q-values to this CSV file");
    command
        .add_option("--env", train_.env,
                    "A world of `tacit info`, or a world's C++ file, which is run as code")
        ->excludes("--map", "--mdp", "--wind", "--rewards", "--weights", "--rename",
                   "--sensitivity", "--q-values");
    add_encoding(command, train_.compute.encoding);
    add_compute(command, train_.compute);
  }

  void add_check() {
    CLI::App& command = add_command("check", "Say whether a policy gives its reward away",
                                    "--map 5x5-ring --policy policy.csv --out check.html", check_,
                                    run_check_command);
    add_world(command, check_.world);
    add_policy(command, check_.policy);
    command.add_option("--decoys", check_.decoys, "Shuffled rewards that the true one must beat");
    add_named(command, "--ranges", check_.ranges, "NAME=LOW:HIGH,...",
              "Ask about these weights alone, which an attacker knows to lie here");
    command.add_option("--attacks", check_.attacks, "Run these attacks, or all, however slow")
        ->delimiter(',')
        ->type_name("NAME,...")
        ->default_str("the quick ones");
    command.add_option("--out", check_.out, "Write a page with the true and the recovered reward");
    add_encoding(command, check_.compute.encoding);
    add_compute(command, check_.compute);
  }

  void add_attack() {
    CLI::App& command =
        add_command("attack", "Recover a world's reward from a policy, by one attack",
                    "--map 5x5-ring --policy policy.csv", attack_, run_attack_command);
    add_world(command, attack_.world);
    add_policy(command, attack_.policy);
    command.add_option(
        "--attack", attack_.attack,
        "An attack of `tacit info` [lp-soft, maxent or q-values, to suit the input]");
    add_number(command, "--l1-weight", attack_.l1_weight, "The price on the reward's size [0.1]");
    add_number(command, "--shuffles", attack_.shuffles,
               "Shuffles behind the chance level [99; over 10,000 states, 19]");
    add_force(command, attack_.force);
    add_encoding(command, attack_.compute.encoding);
    add_compute(command, attack_.compute);
  }

  void add_audit() {
    CLI::App& command = add_command(
        "audit", "Bound the real ε of a trainer from below; on 5x5-open if no world is given",
        "--method vi-reward-noise --epsilon 1 --trials 2000", audit_, run_audit_command);
    add_world(command, audit_.world);
    auto* method = command.add_option("--method", audit_.method, "A method of `tacit info`");
    add_privacy(command, audit_.privacy);
    command.add_option("--trials", audit_.trials, "Trainings per reward")->needs(method);
    command
        .add_option("--noise-scale", audit_.noise_scale,
                    "Plant a fault: multiply σ, keep the claim")
        ->needs(method);
    auto* distance =
        command.add_option("--distance", audit_.distance,
                           "Between the two rewards; 0 tests the audit [the sensitivity]");
    command.add_option("--seed", audit_.seed, "Of all the trainings")->type_name("NUMBER");
    auto* pair = command.add_option("--write-pair", audit_.write_pair,
                                    "Write the two rewards into this new folder, as MDP files");
    command
        .add_option("--policies", audit_.policies,
                    "Audit two folders of policies trained elsewhere")
        ->expected(2)
        ->type_name("DIR")
        ->default_str("")
        ->excludes(method, pair, distance);
    command
        .add_flag("--magnify", audit_.magnify,
                  "Write a pair that is far sharper for a trainer that plans exactly")
        ->needs(pair)
        ->excludes(method);
    command
        .add_flag("--gaussian", audit_.gaussian,
                  "The trainer's noise is Gaussian, so epsilon_gaussian counts against it")
        ->needs("--policies");
    add_encoding(command, audit_.compute.encoding);
    add_compute(command, audit_.compute);
  }

  void add_release() {
    CLI::App& command = add_command(
        "release", "Make a policy to publish, with secret noise and a certificate",
        "--map 5x5-ring --epsilon 3 --sensitivity 11 --out release", release_, run_release_command);
    add_world(command, release_.world);
    add_privacy(command, release_.privacy, true);
    command.add_option("--out", release_.out, "A new or empty folder");
    command
        .add_flag(
            "--preview", release_.preview,
            "Declare this reward a public stand-in, and only show what a release would return")
        ->excludes("--out");
    add_named(command, "--protect", release_.protect, "NAME=AMOUNT,...",
              "Hide only these weights: ε covers a change of each by its amount")
        ->excludes("--sensitivity");
    auto* logs = command
                     .add_option("--logs", release_.logs,
                                 "Learn from users' episodes, and protect each user. CSV with "
                                 "user,state,action,reward,next_state")
                     ->excludes("--map", "--mdp", "--wind", "--rewards", "--weights",
                                "--sensitivity", "--protect", "--preview");
    command
        .add_option("--user", release_.user,
                    "The log's column that names the person, or row if nobody has two rows")
        ->type_name("COLUMN|row")
        ->needs(logs);
    add_number(command, "--reward-step", release_.reward_step,
               "First round the log's rewards to its multiples")
        ->needs(logs);
    add_encoding(command, release_.compute.encoding);
    add_compute(command, release_.compute);
  }

  void add_hide() {
    CLI::App& command = add_command(
        "hide", "Find the best policy that looks like a reference one, and what that costs",
        "--mdp world.csv --reference usual.csv --budget 0.5 --out policy.csv", hide_,
        run_hide_command);
    add_world(command, hide_.world);
    command.add_option("--reference", hide_.reference, "The policy to pass for, as CSV or .npy")
        ->required();
    auto* lambda =
        command.add_option("--lambda", hide_.lambda, "The return that one nat of KL is worth");
    command
        .add_option("--budget", hide_.budget,
                    "The most KL, in nats. Without this or --lambda, it draws the whole frontier")
        ->excludes(lambda);
    command.add_option("--steps", hide_.steps, "How long the eavesdropper watches")
        ->delimiter(',')
        ->type_name("N,...")
        ->default_str("1,10,100");
    command.add_option("--out", hide_.out,
                       "Write the policy to this CSV file; for the frontier, a page");
    add_encoding(command, hide_.compute.encoding);
    add_compute(command, hide_.compute);
  }

  void add_eavesdrop() {
    CLI::App& command =
        add_command("eavesdrop", "Tell two agents apart from their trajectories alone",
                    "a-seed0.csv b-exact-lambda0-seed0.csv", eavesdrop_, run_eavesdrop_command);
    command
        .add_option("reference", eavesdrop_.reference,
                    "CSV with the state, and perhaps an episode or an id, and a step or a time")
        ->required();
    command.add_option("observed", eavesdrop_.observed, "The same, of the agent in question")
        ->required();
    command.add_option("--columns", eavesdrop_.columns, "The state variables")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("NAME,...")
        ->default_str("all but identifiers");
    command
        .add_option(
            "--group", eavesdrop_.group,
            "The column that says whose an episode is; nobody is both trained and tested on")
        ->type_name("COLUMN");
    command
        .add_option(
            "--period", eavesdrop_.period,
            "Cut traces every so many steps, as into days, and by the clock if there is one")
        ->type_name("STEPS");
    add_renames(command, eavesdrop_.renames);
    command.add_option("--seed", eavesdrop_.seed, "Of the split and the training")
        ->type_name("NUMBER");
    add_encoding(command, eavesdrop_.compute.encoding);
    add_compute(command, eavesdrop_.compute);
  }

  void add_account() {
    CLI::App& command = add_command("account", "Turn DP-SGD's noise into ε, or ε into noise",
                                    "--sample-rate 0.0256 --steps 500 --delta 1e-5 --epsilon 1",
                                    account_, run_account_command);
    command
        .add_option("--sample-rate", account_.request.sample_rate,
                    "The chance that a step takes a record")
        ->required()
        ->default_str("");
    command.add_option("--steps", account_.request.steps, "Steps that may take it")
        ->required()
        ->default_str("");
    command.add_option("--delta", account_.request.delta, "The δ of the guarantee");
    command.add_option("--sigma", account_.request.sigma, "The noise, in units of the clip norm");
    command.add_option("--epsilon", account_.request.epsilon,
                       "The budget to calibrate the noise to");
    command.add_option("--accountant", account_.request.accountant,
                       "rdp (Rényi) or pld (the privacy loss distribution, which is tighter)");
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
  ReportFlags report_;
  MergeFlags merge_;
  TrainFlags train_;
  AuditFlags audit_;
  ReleaseFlags release_;
  HideFlags hide_;
  CheckFlags check_;
  AttackFlags attack_;
  EavesdropFlags eavesdrop_;
  AccountFlags account_;
  InfoFlags info_;
};

}  // namespace

int run_command_line(int count, const char* const* arguments) {
  return run_guarded("tacit", [&] { return CommandLine().run(count, arguments); });
}

}  // namespace tacit
