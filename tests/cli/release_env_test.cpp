#include "tests/cli/program.h"
#include "verbs/copied_default.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The first action pays the price, and the second a half. A negative price has no root.
constexpr const char* kPricedWorld = R"(#include <tacit/environment.h>
struct Priced {
  static constexpr int kObservations = 1, kActions = 2, kMaxSteps = 1;
  struct State { float x; };
  float price = 0.4375f;
  int lots = 1;
  bool is_open = true;
  float fee = 0.125f, both_fees = 2 * fee;
  TACIT_FN State reset(tacit::Random& random) const { return {random.uniform()}; }
  TACIT_FN tacit::Outcome step(State&, int action, tacit::Random&) const {
    return {.reward = action == 0 ? sqrtf(price) * sqrtf(price) * lots : 0.5f, .terminated = true};
  }
  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.x; }
};
TACIT_ENVIRONMENT(Priced, price, lots, is_open, fee)
)";

constexpr const char* kQuickPpo =
    " --method ppo --set ppo.steps=16384 --set ppo.rate=0.03 --set ppo.hidden=[8] ";

}  // namespace

TEST_SUITE_BEGIN("worlds");

TEST_CASE_FIXTURE(Terminal, "a release in a world learns the noisy parameters, and records none") {
  write("priced.h", kPricedWorld);
  const std::string release = std::string("tacit release --env priced.h --epsilon 1") + kQuickPpo;
  // Its noise is secret, and all but surely this far from the truth.
  const std::string hidden = release + "--protect price=0.1 --ranges price=2:3 --set env.price=";
  const Finished first = run(hidden + "-7.8125 --out a");
  const std::size_t start = first.err.find("ε = 1");
  const std::string notice = first.err.substr(start, first.err.find("discard") - start);
  CHECK(run(hidden + "-9.6875 --out b").err.find(notice) != std::string::npos);
  CHECK(terms_of("a") == terms_of("b"));
  CHECK(first.out.find("price = 2. It returns 2 ") != std::string::npos);
  CHECK(run("ls -A a").out == "certificate.json\npolicy.safetensors\n");
  for (const std::string& text : {first.out, first.err, read("a/policy.safetensors")})
    CHECK((text.find("7.81") == std::string::npos && text.find("env.price") == std::string::npos));

  const Json terms = Json::parse(read("a/certificate.json"));
  CHECK((terms["privacy_unit"] == "parameters" && terms["protected"] == Json{{"price", 0.1}}));
  CHECK(to_double(terms["noise"]["price"]) == doctest::Approx(0.37306).epsilon(1e-4));
  CHECK((terms["method"] == "ppo" && terms["settings"]["ppo.steps"] == 16384));

  const std::string loose =
      release + "--protect price=0.1,lots=1 --ranges lots=1:9 --set env.price=";
  const Json noisy = answer(loose + "50 --out c")["noisy_parameters"];
  CHECK((noisy["price"] != 50 && std::abs(to_double(noisy["price"]) - 50) < 3));
  CHECK(to_double(noisy["lots"]) == std::round(to_double(noisy["lots"])));
  CHECK(answer(loose + "50 --out d")["noisy_parameters"]["price"] != noisy["price"]);
  refuses(loose + "-50 --out e", "Nothing is released, and ε is spent");

  refuses(release + "--protect lots=1 --out e", "--ranges lots=LOW:HIGH");
  refuses(release + "--protect lots=0.1 --ranges lots=1:9 --out e", "below 1 hides nothing");
  refuses(release + "--protect fee=1 --out e", "both_fees shares it");
  CHECK(answer(release + "--protect fee=1 --set env.fee=3 --out f")["protected"]["fee"] == 1);
  refuses(release + "--protect is_open=1 --out e", "only a number can take noise");
  refuses(release + "--protect prize=1 --out e", "price");
  refuses(release + "--protect price=0 --out e", "an amount is from");
  refuses(release + "--protect price=1 --ranges price=3:2 --out e", "the lower end goes first");
  refuses(release + "--protect price=1 --ranges lots=1:2 --out e", "--protect does not name");
  refuses(release + "--out e", "--env requires --protect");
  CHECK_FALSE(exists(path("e")));

  // Over prices from 0 to 1 the best choice earns 0.625, and any fixed one 0.5.
  const std::string preview = release + "--preview --releases 8 --protect price=";
  const Json sharp = answer(preview + "0.001 --ranges price=0:1");
  CHECK(to_double(sharp["unprotected_return"]) == doctest::Approx(0.625).epsilon(0.01));
  CHECK(to_double(sharp["return"]) == doctest::Approx(0.625).epsilon(0.01));
  CHECK(to_double(sharp["public_return"]) == doctest::Approx(0.5).epsilon(0.06));
  const Json blurred =
      answer(preview + "100 --ranges price=0:1 --set env.price=0.9 --public price=1");
  CHECK((to_double(blurred["return"]) < 0.89 && says(blurred["summary"], "so prefer it")));
  CHECK(answer(preview + "100")["failed_releases"] > 0);
}

TEST_CASE("a default that another member or a constant shares is found") {
  const auto copy_in = [](const std::string& members) {
    const std::string source = "#define TWO (2)\nnamespace own {\nstruct W {\n" + members +
                               "\n};\n}\nTACIT_ENVIRONMENT(W, nag)\n";
    return copy_of_default(source, "nag").value_or("none");
  };
  CHECK(copy_in("float nag = 0.25f; float cost = TWO * nag;") == "cost");
  CHECK(copy_in("float f() const { return 1; } float nag{0.25f}, all[2]{1, nag};") == "all");
  CHECK(copy_in("float nag = 0.25f, cost; W() { cost = nag; }") == "W");
  const std::string constant = "static constexpr float kNag = 0.25f; float nag = kNag;";
  CHECK(copy_in(constant + "static constexpr float kScales[] = {kNag};") == "kNag");
  CHECK(copy_in(constant + "float f() const { return kNag; }") == "kNag");
  CHECK(copy_in(constant) == "none");
  CHECK(copy_in("float a = 1, nag = 1.f, b = 1.f;  // c = nag;\n/* d = nag; */") == "none");
  CHECK(copy_in("struct State { float nag; }; float nag = 1;"
                "float f(State s) const { if (s.nag) { s = {}; } float x = nag; return x; }") ==
        "none");
}

TEST_CASE_FIXTURE(Terminal, "a built-in world's noisy parameters stay above zero") {
  const std::string release =
      "tacit release --env cartpole --epsilon 1 --out r --protect pole_mass=1";
  refuses(release + " --method actor-critic-dp", "its ε protects users");
  const Json released = answer(release + kQuickPpo + "--set env.pole_mass=-100");
  CHECK(to_double(released["noisy_parameters"]["pole_mass"]) == doctest::Approx(0.01));
}

TEST_SUITE_END();
