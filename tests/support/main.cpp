// Runs the tests so that none passes unseen. A filter that matches nothing fails, and so does a
// test that asserts nothing. What this machine cannot test ends with the status that means
// "skipped".
#define DOCTEST_CONFIG_IMPLEMENT
#include <algorithm>
#include <iostream>
#include <sstream>

#include <doctest/doctest.h>
#include <fnmatch.h>

#include "tests/support/backends.h"

namespace {

struct Ran {
  std::string suite, name;
  bool asserted = false;
};

std::vector<Ran> ran;
bool only_listed = false;

struct Recorder : doctest::IReporter {
  explicit Recorder(const doctest::ContextOptions& /*options*/) {}

  void report_query(const doctest::QueryData& /*query*/) override { only_listed = true; }
  void test_case_start(const doctest::TestCaseData& test) override {
    ran.push_back({test.m_test_suite, test.m_name});
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    ran.back().asserted = stats.numAssertsCurrentTest > 0;
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*error*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

REGISTER_LISTENER("recorder", 1, Recorder);

// Each pattern of a list must match, or a renamed test would drop out of it.
std::string unmatched_pattern(const std::string& argument) {
  const bool of_suites = argument.starts_with("--test-suite=");
  if (!of_suites && !argument.starts_with("--test-case=")) return {};
  std::istringstream patterns(argument.substr(argument.find('=') + 1));
  for (std::string pattern; std::getline(patterns, pattern, ',');) {
    const auto matches = [&](const Ran& test) {
      return fnmatch(pattern.c_str(), (of_suites ? test.suite : test.name).c_str(), FNM_CASEFOLD) ==
             0;
    };
    if (std::none_of(ran.begin(), ran.end(), matches)) return pattern;
  }
  return {};
}

int end_with(int status, const std::string& message) {
  std::cout << message << '\n';
  return status;
}

}  // namespace

int main(int count, char** arguments) {
  constexpr int kSkipped = 77;
  if (count > 1 && std::string_view(arguments[1]) == "--needs-gpu") {
    try {
      const std::string device = tacit::make_cuda_backend()->device();
      std::cout << "on the " << device << '\n';
    } catch (const tacit::UnusableGpu& cause) {
      return end_with(kSkipped,
                      std::string("skipped, since the GPU cannot be used: ") + cause.what());
    } catch (const tacit::NoGpu& cause) {
      return end_with(kSkipped, std::string("skipped, since ") + cause.what());
    }
    tacit::test::use_cuda = true;
  }
  const int status = doctest::Context(count, arguments).run();
  if (status != 0 || only_listed) return status;
  for (int i = 1; i < count; ++i) {
    const std::string pattern = unmatched_pattern(arguments[i]);
    if (!pattern.empty()) return end_with(1, "no test matches " + pattern);
  }
  if (ran.empty()) return end_with(1, "no test matches the filters");
  const std::string& cause = tacit::test::skip_cause;
  if (!cause.empty()) return end_with(kSkipped, "skipped, since " + cause);
  for (const Ran& test : ran) {
    if (!test.asserted) return end_with(1, "nothing is asserted in: " + test.name);
  }
  return 0;
}
