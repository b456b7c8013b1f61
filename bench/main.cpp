// The command line of tacit-bench.
#include <CLI/CLI.hpp>

#include "bench/measure.h"
#include "cli/guard.h"

int main(int count, char** arguments) {
  return tacit::run_guarded("tacit-bench", [&] {
    tacit::BenchFlags flags;
    CLI::App app("Times each kernel, as a median and as a share of the FMA peak.", "tacit-bench");
    app.option_defaults()->always_capture_default();
    app.footer("Example: tacit-bench --learner car-dqn --set 'dqn.hidden=[128,128]'");
    app.add_option("--learner", flags.learner,
                   "Time only this learner, environment kernel or attack");
    app.add_option("--sweep", flags.sweeps, "Time a range of each of these, and not one shape")
        ->check(CLI::IsMember({"runs", "instances", "widths"}))
        ->delimiter(',')
        ->default_str("");
    app.add_option(
           "--precision", flags.precision,
           "bf16 rounds the products of a simulator's learners; tf32 those of the car's, on a GPU")
        ->check(CLI::IsMember({"fp32", "tf32", "bf16"}));
    app.add_option("--runs", flags.runs, "Runs per learner [2 a thread; on a GPU, 12 an SM]")
        ->check(CLI::Range(1, 1'000'000));
    app.add_option("--set", flags.overrides, "Set a key of `tacit info --settings`")
        ->type_name("KEY=VALUE")
        ->default_str("")
        ->allow_extra_args(false);
    app.add_option("--map", flags.map, "The lake");
    app.add_option("--env", flags.env, "The world of the env- learners: a built-in one, or a file");
    app.add_option("--instances", flags.instances, "Environments stepped side by side")
        ->check(CLI::Range(1, 1 << 27));
    app.add_option("--repeats", flags.repeats, "Timings behind each median")
        ->check(CLI::Range(1, 1000));
    app.add_option("--backend", flags.backend, "Where the kernels run")
        ->check(CLI::IsMember({"all", "auto", "cpu", "cuda"}));
    app.add_option("--threads", flags.threads, "CPU threads")->check(CLI::Range(1, 1024));
    app.add_flag("--json", flags.json, "Print the results as one JSON object");
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    return tacit::run_benchmarks(flags);
  });
}
