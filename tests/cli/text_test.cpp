// Names that were not saved as UTF-8, from the files in to the files out.
#include "host/base/text_file.h"
#include "tacit/context.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "Windows-1252 names stay apart, and all that is written is UTF-8") {
  write("cr\xE8me.csv",
        "state,action,next_state,probability,reward\n"
        "caf\xE9,5\x80,caf\xE8,1,1\ncaf\xE9,th\xC3\xA9,caf\xE9,1,0\n"
        "caf\xE8,5\x80,caf\xE9,1,-1\ncaf\xE8,th\xC3\xA9,end,1,2\n");
  const Json trained = answer("tacit train --mdp cr*me.csv --method vi --out policy.csv");
  CHECK(trained["map"] == "crème");
  CHECK(read("policy.csv").starts_with("state,action\ncafé,5€\ncafè,thé\n"));
  CHECK(answer("tacit attack --mdp cr*me.csv --policy policy.csv --shuffles 2")["return"] ==
        trained["return"]);

  write("study.toml",
        "study = 'reward' # \xA9\nmdps = ['cr\xE8me.csv']\nmethods = ['vi']\nseeds = 1\n");
  answer("tacit sweep study.toml --out \"$(printf 'r\\351')\"");
  CHECK(rows("r\xE9").at(0).at("map") == "crème");
  CHECK(run("find r? -type f ! -name '*.safetensors' -exec cat {} + | iconv -f UTF-8 -t UTF-8")
            .status == 0);
}

TEST_CASE_FIXTURE(Terminal, "figures are well-formed XML, whatever a name holds") {
  run("mkdir maps");
  write("maps/<a>&\x07\uFFFF]]>.txt", "SFF\nFHG\n");
  answer("tacit sweep reward --set 'maps=[maps]' --set 'methods=[vi]' --set seeds=1 --out r");
  CHECK(says(read("r/figures/reward-maps.svg"), "&#60;a&#62;&#38;  ]]&#62;"));
  CHECK(run("python3 -c 'import sys, xml.dom.minidom as x; [x.parse(f) for f in sys.argv[1:]]' "
            "r/figures/*.svg")
            .status == 0);
}

TEST_CASE_FIXTURE(Terminal, "a letter that straddles two blocks of a large file survives") {
  for (int padding = 16'380; padding < 16'386; ++padding) {
    const std::string spaces(padding, ' ');
    write("utf8.txt", spaces + "🧊\r\n\xE9");
    CHECK(read_text(path("utf8.txt")) == spaces + "🧊\né");
  }
  write("cut.txt", std::string("\xFF\xFE"
                               "a\0\n\0\x00\xD8"
                               "b\0",
                               10));
  CHECK_THROWS_WITH_AS(read_text(path("cut.txt")),
                       doctest::Contains("cut.txt:2: the text is damaged"), InputError);
}

TEST_SUITE_END();
