// One call of the library. It runs on a thread of its own, while the caller's thread waits without
// the GIL, watches for Ctrl-C, and runs all Python code on its behalf.
#pragma once

#include <condition_variable>
#include <mutex>

#include "python/bindings/keywords.h"

namespace tacit::python {

class Call {
 public:
  explicit Call(const Keywords& keywords);

  // Returns work(context). An exception from Python stops the work, and is raised once it has
  // ended.
  template <class Work>
  auto run(Work work) {
    std::optional<decltype(work(context_))> result;
    serve([&] { result.emplace(work(context_)); });
    return std::move(*result);
  }

  // For the work: has the caller's thread do this, and waits. Throws Interrupted if it fails.
  void ask(const std::function<void()>& errand);

 private:
  void serve(const std::function<void()>& work);
  void post(std::function<void()> errand);
  void attempt(const std::function<void()>& errand);

  nb::object on_progress_, on_notice_;
  Context context_;
  std::exception_ptr python_error_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> errands_;
  bool has_ended_ = false;
};

}  // namespace tacit::python
