#include "bench/measure.h"

#include <algorithm>
#include <chrono>
#include <mutex>

#include <fmt/format.h>

#include "bench/attack_times.h"
#include "bench/workloads.h"
#include "cli/console.h"
#include "host/base/build.h"
#include "host/base/error.h"
#include "host/base/parallel.h"
#include "verbs/backend.h"
#include "verbs/layout.h"

namespace tacit {
namespace {

using Clock = std::chrono::steady_clock;

// Tasks per second, from the first launch to the end of the last. A backend reports progress just
// before its first slice and after every one, so uploads and downloads are left out.
double task_rate(Backend& backend, const Workload& workload, int tasks, int threads) {
  const StopToken stop = console_context().stop;
  std::mutex mutex;
  Clock::time_point first = Clock::time_point::max();
  Clock::time_point last;
  // As in a sweep, the CPU's threads take one run after another, and a device takes all at once.
  const int at_once = backend.is_device() ? tasks : 1;
  run_parallel(tasks / at_once, threads, [&](std::size_t wave) {
    workload.run(backend, static_cast<int>(wave), at_once, [&](double /*tasks*/) {
      stop.throw_if_requested();
      const std::lock_guard lock(mutex);
      last = Clock::now();
      first = std::min(first, last);
    });
  });
  return tasks / std::chrono::duration<double>(last - first).count();
}

// One timing's flags, and the cell that says how they differ from the user's.
struct Shape {
  BenchFlags flags;
  std::string varied = {};
  std::string value = {};
};

std::vector<Shape> shapes_of(const BenchFlags& flags, const Backend& backend) {
  if (flags.sweeps.empty()) return {{flags}};
  const bool on_device = backend.is_device();
  std::vector<Shape> shapes;
  for (const std::string& varied : flags.sweeps) {
    for (int step = 0; step < 5; ++step) {
      Shape& shape = shapes.emplace_back(Shape{flags, varied});
      if (varied == "runs") {
        shape.flags.runs = on_device ? 1000 << step : flags.threads << step;
      } else if (varied == "instances") {
        shape.flags.instances = (on_device ? 1 << 16 : 1 << 12) << (2 * step);
      } else {
        shape.value = fmt::format("[{0}, {0}]", 16 << step);
        const bool ppo =
            flags.learner.value_or("").starts_with("ppo") || flags.learner == "env-ppo";
        if (!ppo) shape.flags.overrides.push_back("dqn.hidden=" + shape.value);
        if (ppo || !flags.learner) shape.flags.overrides.push_back("ppo.hidden=" + shape.value);
      }
    }
  }
  return shapes;
}

bool depends_on(const Workload& workload, const std::string& varied) {
  if (varied == "runs") return workload.learns;
  if (varied == "instances") return !workload.learns;
  return varied.empty() || !(workload.name.starts_with("vi") || workload.name.ends_with("-steps"));
}

// The peak is measured between the others and its best is kept, so no share is flattered.
Json time_workload(Backend& backend, const Workload& workload, const Shape& shape, int threads,
                   double& peak_flops) {
  const BenchFlags& flags = shape.flags;
  const Workload peak = peak_workload(backend);
  const int runs = flags.runs.value_or(backend.is_device() ? backend.wave_size() : 2 * threads);
  const int tasks = workload.learns ? runs : threads;
  std::vector<double> rates;
  for (int repeat = 0; repeat < flags.repeats; ++repeat) {
    peak_flops = std::max(peak_flops, peak.flops * task_rate(backend, peak, threads, threads));
    rates.push_back(task_rate(backend, workload, tasks, threads));
  }
  const Timing timing = summarise(rates);
  const double rate = timing.median;
  const auto if_learning = [&](double value) { return workload.learns ? Json(value) : Json(); };
  return {{"learner", workload.name},
          {"runs", workload.learns ? Json(tasks) : Json()},
          {"instances", shape.varied == "instances" ? Json(flags.instances) : Json()},
          {"hidden", shape.value.empty() ? Json() : Json(shape.value)},
          {"env_steps_per_s", workload.env_steps > 0 ? Json(rate * workload.env_steps) : Json()},
          {"updates_per_s", if_learning(rate * workload.updates)},
          {"us_per_update", if_learning(1e6 / (rate * workload.updates))},
          {"mflop_per_update", if_learning(workload.flops / workload.updates / 1e6)},
          {"gflops", rate * workload.flops / 1e9},
          {"spread", timing.spread}};
}

Json measure(Backend& backend, const BenchFlags& flags) {
  const int threads = backend.is_device() ? 1 : flags.threads;
  double peak_flops = 0;
  Json rows = Json::array();
  for (const Shape& shape : shapes_of(flags, backend)) {
    for (const Workload& workload : make_workloads(shape.flags)) {
      if (!depends_on(workload, shape.varied)) continue;
      rows.push_back(time_workload(backend, workload, shape, threads, peak_flops));
    }
  }
  if (rows.empty()) throw InputError("--sweep", "the learner does not depend on what is swept");
  for (Json& row : rows) row["share_of_peak"] = row["gflops"].get<double>() * 1e9 / peak_flops;
  return {{"backend", backend.name()},
          {"device", backend.device()},
          {"threads", threads},
          {"peak_gflops", peak_flops / 1e9},
          {"results", rows}};
}

std::string format_report(const Json& report) {
  if (report.contains("skipped")) {
    return fmt::format("{}: skipped, since {}\n", to_text(report["backend"]),
                       to_text(report["skipped"]));
  }
  Json rows = report["results"];
  for (Json& row : rows) {
    for (const char* name : {"spread", "share_of_peak"}) {
      row[name] = fmt::format("{:5.1f}%", 100 * row[name].get<double>());
    }
  }
  return fmt::format("{} ({}), host threads: {}, FMA peak: {:.1f} GFLOP/s\n{}\n",
                     to_text(report["backend"]), to_text(report["device"]),
                     to_text(report["threads"]), report["peak_gflops"].get<double>(),
                     format_table(rows));
}

}  // namespace

Timing summarise(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const double median = (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
  return {median, (samples.back() - samples.front()) / median};
}

int run_benchmarks(const BenchFlags& flags) {
  const bool has_kernels = !make_workloads(flags).empty();
  Json reports = Json::array();
  const auto add = [&](const Json& report) {
    reports.push_back(report);
    if (!flags.json) print(format_report(report));
  };
  if (has_kernels && flags.backend == "all" && flags.precision == "fp32") {
    add(measure(*make_cpu_backend(best_instruction_set(), {}, Precision::kFp32, flags.threads),
                flags));
    try {
      add(measure(*make_cuda_backend(), flags));
    } catch (const NoGpu& cause) {
      add({{"backend", "cuda"}, {"skipped", cause.what()}});
    }
  } else if (has_kernels) {
    const std::string backend = flags.backend == "all" ? "auto" : flags.backend;
    Context context = console_context();
    context.threads = flags.threads;
    context.backend = backend_named(backend, "--backend");
    context.precision = precision_named(flags.precision, "--precision");
    add(measure(*choose_backend(context, large_work()), flags));
  }
  const Json attack_rows =
      flags.sweeps.empty() || !has_kernels ? time_attacks(flags) : Json::array();
  if (flags.json) {
    print_json({{"build", build_id()}, {"backends", reports}, {"attacks", attack_rows}});
  } else if (!attack_rows.empty()) {
    print("\nattacks, on one core\n" + format_table(attack_rows));
  }
  return 0;
}

}  // namespace tacit
