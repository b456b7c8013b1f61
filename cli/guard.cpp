#include "cli/guard.h"

#include "cli/console.h"
#include "cli/crashes.h"
#include "core/stop_scope.h"

namespace tacit {

int run_guarded(const char* program, const std::function<int()>& body) noexcept {
  const auto report = [&](const char* message, int status) {
    print_error(std::string(program) + ": " + message);
    return status;
  };
  try {
    catch_interrupts();
    catch_crashes_of_worlds(AfterCrash::kExit);
    const Context context = console_context();
    const StopScope stop_scope(context);  // For reading a world, which takes no context.
    const std::jthread clock = show_time_taken();
    return body();
  } catch (const InputError& error) {
    return report(error.what(), 2);
  } catch (const std::invalid_argument& error) {
    return report(error.what(), 2);
  } catch (const Interrupted&) {
    log_last_progress();
    return report("interrupted", 130);
  } catch (const std::bad_alloc&) {
    return report("out of memory; try fewer threads, a smaller net or fewer games", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace tacit
