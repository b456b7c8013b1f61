// Lets a solver or a reader deep inside a call see that call's stop token. Each verb opens a scope,
// and threads that work for it open one of their own.
#pragma once

#include <utility>

#include "tacit/context.h"

namespace tacit {

class StopScope {
 public:
  explicit StopScope(const StopToken* token) : outer_(std::exchange(current_, token)) {}
  explicit StopScope(const Context& context) : StopScope(&context.stop) {}
  ~StopScope() { current_ = outer_; }
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

  // This thread's token, or null outside any scope.
  static const StopToken* current() { return current_; }

 private:
  static inline thread_local const StopToken* current_ = nullptr;
  const StopToken* outer_;
};

inline bool stop_is_requested() {
  return StopScope::current() != nullptr && StopScope::current()->is_requested();
}

inline void stop_if_requested() {
  if (stop_is_requested()) throw Interrupted();
}

}  // namespace tacit
