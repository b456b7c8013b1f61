// Names that were not saved as UTF-8, from the files in to the files out.
#include "host/base/text_file.h"
#include "tacit/context.h"
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Terminal, "a file that is not UTF-8 is refused until its encoding is named") {
  write("cr\xE8me.csv",
        "state,action,next_state,probability,reward\n"
        "a,b,\xB3\xF3\x64\x9F,1,1\n\xB3\xF3\x64\x9F,5\x80,end,1,2\n");
  refuses("tacit train --mdp cr*me.csv --method vi", "me.csv:2: this line is not text in UTF-8");
  refuses("tacit train --mdp cr*me.csv --method vi --encoding klingon", "no known encoding");
  const Json trained =
      answer("tacit train --mdp cr*me.csv --method vi --out policy.csv --encoding windows-1250");
  CHECK(trained["map"] == "cr\\xE8me");
  CHECK(read("policy.csv").starts_with("state,action\na,b\nłódź,5€\n"));
  run("cp cr*me.csv old.csv");
  const std::string attack =
      "tacit attack --mdp old.csv --policy policy.csv --shuffles 2 --encoding ";
  CHECK(answer(attack + "old.csv=cp1250")["return"] == trained["return"]);
  refuses(attack + "cp1250", "--encoding FILE=NAME");

  write("study.toml", "study = 'reward' # \xA9\nmdps = ['old.csv']\nmethods = ['vi']\nseeds = 1\n");
  refuses("tacit sweep study.toml --out r", "study.toml:1: this line is not text");
  answer("tacit sweep study.toml --encoding cp1250 --out \"$(printf 'r\\351')\"");
  CHECK(says(read("r\xE9/mdps/old.csv"), "łódź"));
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
    write("utf8.txt", spaces + "🧊\r\né");
    CHECK(read_text(path("utf8.txt")) == spaces + "🧊\né");
  }
  write("cut.txt", std::string("\xFF\xFE"
                               "a\0\n\0\x00\xD8"
                               "b\0",
                               10));
  CHECK_THROWS_WITH_AS(read_text(path("cut.txt")),
                       doctest::Contains("cut.txt:2: this line is not text in UTF-16LE"),
                       InputError);
}

TEST_SUITE_END();
