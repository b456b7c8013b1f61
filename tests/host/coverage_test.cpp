// The kernel suites run on each instruction set that this CPU has. These show as skipped for one
// that it lacks.
#include "tests/support/backends.h"

using namespace tacit;
using namespace tacit::test;

namespace {

void check_is_target(InstructionSet set, const std::string& name) {
  if (best_instruction_set() < set) return skip("this CPU has no " + name);
  int found = 0;
  on_each_backend(
      [&](Backend& backend) { found += backend.device().find(name) != std::string::npos ? 1 : 0; });
  CHECK(found == 1);
}

}  // namespace

TEST_CASE("the kernel suites run with AVX2" * doctest::test_suite("with-avx2")) {
  check_is_target(InstructionSet::kAvx2, "AVX2");
}

TEST_CASE("the kernel suites run with AVX-512" * doctest::test_suite("with-avx512")) {
  check_is_target(InstructionSet::kAvx512, "AVX-512");
}
