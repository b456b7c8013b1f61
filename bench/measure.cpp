#include "bench/measure.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "bench/workloads.h"
#include "host/cli/common.h"
#include "host/results/build.h"
#include "host/results/table.h"
#include "host/schedule/progress.h"
#include "host/schedule/scheduler.h"

namespace tacit {
namespace {

using Clock = std::chrono::steady_clock;

// Tasks per second, from the first launch to the end of the last. A backend reports progress just
// before its first slice and after every one, so uploads and downloads are left out.
double task_rate(Backend& backend, const Workload& workload, int tasks, int threads) {
  std::mutex mutex;
  Clock::time_point first = Clock::time_point::max();
  Clock::time_point last;
  const int lanes = std::min(threads, tasks);
  run_parallel(lanes, lanes, [&](std::size_t lane) {
    const int share = tasks / lanes + (static_cast<int>(lane) < tasks % lanes ? 1 : 0);
    workload.run(backend, share, [&](double /*tasks*/) {
      throw_if_interrupted();
      const std::lock_guard lock(mutex);
      last = Clock::now();
      first = std::min(first, last);
    });
  });
  return tasks / std::chrono::duration<double>(last - first).count();
}

Json measure(Backend& backend, const std::vector<Workload>& workloads, const BenchFlags& flags) {
  const bool on_device = backend.is_device();
  const int threads = on_device ? 1 : flags.threads;
  const Workload peak = peak_workload(backend);
  double peak_flops = 0;
  Json rows = Json::array();
  for (const Workload& workload : workloads) {
    const int tasks = workload.learns
                          ? flags.runs.value_or(on_device ? backend.wave_size() : 2 * threads)
                          : threads;
    std::vector<double> rates;
    // The peak is measured between the others and its best is kept, so no share is flattered.
    for (int repeat = 0; repeat < flags.repeats; ++repeat) {
      peak_flops = std::max(peak_flops, peak.flops * task_rate(backend, peak, threads, threads));
      rates.push_back(task_rate(backend, workload, tasks, threads));
    }
    std::sort(rates.begin(), rates.end());
    const double rate = (rates[(rates.size() - 1) / 2] + rates[rates.size() / 2]) / 2;
    const auto if_learning = [&](double value) { return workload.learns ? Json(value) : Json(); };
    rows.push_back({{"learner", workload.name},
                    {"runs", workload.learns ? Json(tasks) : Json()},
                    {"env_steps_per_s", rate * workload.env_steps},
                    {"updates_per_s", if_learning(rate * workload.updates)},
                    {"us_per_update", if_learning(1e6 / (rate * workload.updates))},
                    {"mflop_per_update", if_learning(workload.flops / workload.updates / 1e6)},
                    {"gflops", rate * workload.flops / 1e9},
                    {"spread", (rates.back() - rates.front()) / rate}});
  }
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

int run_benchmarks(const BenchFlags& flags) {
  const std::vector<Workload> workloads = make_workloads(flags);
  Json reports = Json::array();
  const auto add = [&](const Json& report) {
    reports.push_back(report);
    if (!flags.json) print(format_report(report));
  };
  if (flags.backend == "all") {
    add(measure(*make_cpu_backend(), workloads, flags));
    try {
      add(measure(*make_cuda_backend(), workloads, flags));
    } catch (const NoGpu& cause) {
      add({{"backend", "cuda"}, {"skipped", cause.what()}});
    }
  } else {
    add(measure(*choose_backend({flags.backend}), workloads, flags));
  }
  if (flags.json) print_json({{"build", build_id()}, {"backends", reports}});
  return 0;
}

}  // namespace tacit
