#pragma once

#include "host/base/parallel.h"
#include "host/base/progress.h"

namespace tacit {

// Gives make(i) for each i below `count`, on the caller's threads. Each is a run of `task`.
template <class Make>
auto map_with_progress(const Context& context, std::string task, std::size_t count, Make make) {
  std::vector<decltype(make(0))> results(count);
  Progress progress(context, std::move(task), static_cast<double>(count), count);
  run_parallel(count, thread_count(context), [&](std::size_t index) {
    context.stop.throw_if_requested();
    results[index] = make(static_cast<int>(index));
    progress.advance(1, 1);
  });
  return results;
}

}  // namespace tacit
