// Runs the built programs as a user would, each test in a folder of its own.
#pragma once

#include <map>
#include <vector>

#include <doctest/doctest.h>
#include <sys/wait.h>

#include "host/base/json.h"
#include "host/base/text.h"
#include "tests/support/scratch_folder.h"

namespace tacit::test {

struct Finished {
  int status;
  std::string out, err;
};

inline bool says(const Json& text, const char* words) {
  return to_text(text).find(words) != std::string::npos;
}

// A small input of tests/cases/, for a command that runs elsewhere.
inline std::string case_file(const std::string& name) {
  return " " + std::filesystem::absolute("cases/" + name).string();
}

using CsvRow = std::map<std::string, std::string>;

class Terminal : public ScratchFolder {
 public:
  // A shell command, with the build folder first on PATH. Any GPU is hidden, so that the tests
  // mean the same on every machine.
  Finished run(const std::string& command) const {
    const std::string line = "cd '" + path().string() + "' && export CUDA_VISIBLE_DEVICES= PATH='" +
                             TACIT_PROGRAMS "':\"$PATH\" && { " + command + "\n} >.out 2>.err";
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), read(".out"), read(".err")};
  }

  Json answer(const std::string& command) const {
    const Finished finished = run(command + " --json");
    INFO(command, "\n", finished.err);
    REQUIRE(finished.status == 0);
    return Json::parse(finished.out);
  }

  void refuses(const std::string& command, const std::string& message) const {
    const Finished finished = run(command);
    INFO(command, "\n", finished.err);
    CHECK(finished.status == 2);
    CHECK(finished.err.find(message) != std::string::npos);
    CHECK(finished.out.empty());
  }

  // What does not depend on the noise.
  std::string terms_of(const std::string& release) const {
    return run("grep -v policy_crc32 " + release + "/certificate.json").out;
  }

  // For results without quoted cells.
  std::vector<CsvRow> rows(const std::string& folder) const {
    const std::string text = read(folder + "/results.csv");
    const auto lines = split(trim(text), '\n');
    const auto header = split(lines[0], ',');
    std::vector<CsvRow> rows(lines.size() - 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto cells = split(lines[i + 1], ',');
      REQUIRE(cells.size() == header.size());
      for (std::size_t j = 0; j < cells.size(); ++j) rows[i][std::string(header[j])] = cells[j];
    }
    return rows;
  }
};

}  // namespace tacit::test
