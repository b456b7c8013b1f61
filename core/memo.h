// Remembers the results of a pure function, for any number of threads.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace tacit {

template <class Argument, class Result>
class Memo {
 public:
  // It forgets everything rather than hold more than `capacity`, so memory cannot follow runs.
  explicit Memo(std::size_t capacity) : capacity_(capacity) {}

  // Threads that want the same result wait for the first; the rest are not held up.
  template <class Compute>
  std::shared_ptr<const Result> get(const Argument& argument, Compute compute) {
    const std::shared_ptr<Slot> slot = find(argument);
    const std::lock_guard lock(slot->mutex);
    if (!slot->result) slot->result.reset(new Result(compute()));  // Result need not be movable.
    return slot->result;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Result> result;
  };

  std::shared_ptr<Slot> find(const Argument& argument) {
    const std::lock_guard lock(mutex_);
    if (slots_.size() >= capacity_ && !slots_.contains(argument)) slots_.clear();
    std::shared_ptr<Slot>& slot = slots_[argument];
    if (!slot) slot = std::make_shared<Slot>();
    return slot;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::map<Argument, std::shared_ptr<Slot>> slots_;
};

}  // namespace tacit
