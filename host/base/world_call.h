// Marks the time that a thread spends in a user's compiled world, so that a front's handler of
// signals can name the file that crashed. Nothing here handles a signal.
#pragma once

#include <csetjmp>
#include <functional>
#include <string>

namespace tacit {

class WorldCall {
 public:
  // `file` is for messages. Throws InputError if the code throws, or is abandoned.
  static void run(const std::string& file, const std::function<void()>& code);
  // For the world's static initialisers, which cannot be abandoned: the loader holds its lock.
  static void load(const std::string& file, const std::function<void()>& code);

  // These three are safe in a handler. The call is this thread's, and null outside any.
  static WorldCall* current();
  const std::string& file() const { return file_; }
  // Leaves the world's code for good, and `run` throws with this cause. It returns only in `load`.
  void abandon(const char* cause);

  WorldCall(const WorldCall&) = delete;
  WorldCall& operator=(const WorldCall&) = delete;

 private:
  WorldCall(const std::string& file, bool can_abandon);
  ~WorldCall();

  const std::string& file_;
  bool can_abandon_;
  const char* volatile cause_ = nullptr;
  sigjmp_buf way_out_;
};

}  // namespace tacit
