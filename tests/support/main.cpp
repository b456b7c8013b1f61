// With --needs-gpu, a machine without one skips the tests and does not pass them.
#define DOCTEST_CONFIG_IMPLEMENT
#include <iostream>

#include <doctest/doctest.h>

#include "tests/support/backends.h"

int main(int count, char** arguments) {
  constexpr int kSkipped = 77;
  if (count > 1 && std::string_view(arguments[1]) == "--needs-gpu") {
    try {
      const std::string device = tacit::make_cuda_backend()->device();
      std::cout << "on the " << device << '\n';
    } catch (const tacit::NoGpu& cause) {
      std::cout << "skipped, since " << cause.what() << '\n';
      return kSkipped;
    }
    tacit::test::use_cuda = true;
  }
  return doctest::Context(count, arguments).run();
}
