#include "python/bindings/call.h"

#include <future>
#include <thread>

#include "cli/crashes.h"
#include "core/stop_scope.h"
#include "host/base/error.h"

namespace tacit::python {

Call::Call(const Keywords& keywords)
    : on_progress_(keywords.object("on_progress")), on_notice_(keywords.object("on_notice")) {
  static const Options of_context = {encoding_option(), compute_options()};
  keywords.for_options(of_context).fill(context_);
  context_.on_notice = [this](const std::string& notice) {
    post([this, notice] { on_notice_(to_python(notice)); });
  };
  if (on_progress_.is_none()) return;
  context_.on_progress = [this](const ProgressReport& now) {
    post([this, now] {
      on_progress_(to_python(now.task), now.share, now.finished_runs, now.runs, now.seconds,
                   now.seconds_left);
    });
  };
}

void Call::ask(const std::function<void()>& errand) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> waiting = done->get_future();
  post([&, done] {
    if (!python_error_) attempt(errand);
    done->set_value();
  });
  waiting.wait();
  context_.stop.throw_if_requested();
}

void Call::post(std::function<void()> errand) {
  const std::lock_guard lock(mutex_);
  errands_.push_back(std::move(errand));
  changed_.notify_one();
}

void Call::attempt(const std::function<void()>& errand) {
  try {
    errand();
  } catch (const std::exception&) {
    if (!python_error_) python_error_ = std::current_exception();
    context_.stop.request_stop();
  }
}

void Call::serve(const std::function<void()>& work) {
  constexpr std::chrono::milliseconds kBetweenSignalChecks(20);
  catch_crashes_of_worlds(AfterCrash::kThrow);
  std::exception_ptr failure;
  const std::jthread worker([&] {
    try {
      const StopScope stop_scope(context_);
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    changed_.notify_one();
  });
  for (bool has_ended = false; !has_ended;) {
    std::vector<std::function<void()>> errands;
    {
      const nb::gil_scoped_release released;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kBetweenSignalChecks,
                        [&] { return has_ended_ || !errands_.empty(); });
      has_ended = has_ended_;
      errands.swap(errands_);
    }
    for (const std::function<void()>& errand : errands) attempt(errand);
    attempt([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  }
  if (python_error_ || failure) std::rethrow_exception(python_error_ ? python_error_ : failure);
}

}  // namespace tacit::python
