#include "host/sweep/results/upgrade.h"

#include <doctest/doctest.h>

using namespace tacit;

namespace {

Json upgraded(const char* text) {
  Json stored = parse_json(text);
  upgrade_stored(stored);
  return stored;
}

}  // namespace

TEST_CASE("an earlier manifest gains its numerics, and its trainers' declared versions") {
  const Json manifest = upgraded(R"({"format_version": 1, "build": "old", "study": {"axes":
      {"trainers": [{"version": "2"}, {"version": "0123456789ab"}]}}})");
  CHECK(manifest["numerics"] == "old");
  CHECK(manifest["study"]["axes"]["trainers"] ==
        Json::parse(R"([{"declared_version": "2"}, {"version": "0123456789ab"}])"));
}

TEST_CASE("an earlier record gains its detected share") {
  const Json record =
      upgraded(R"({"rows": [{"status": "ok"}], "detection": {"miss_rate": [1, 0.25]}})");
  CHECK(record["rows"][0]["detected_share"] == 0.75);
}

TEST_CASE("an earlier identity study in a world gains the settings that it ran with") {
  const Json manifest =
      upgraded(R"({"study": {"kind": "identity", "axes": {"env": []}, "settings": {"seeds": 1}}})");
  CHECK(manifest["study"]["settings"] == Json::parse(R"({"seeds": 1, "learner": "auto",
      "reference": "trained", "eavesdropper.steps": "auto"})"));
}

TEST_CASE("a stored number is the same as auto only where auto stands for that number") {
  const auto discount_after = [](const char* world, double stored) {
    const Json study = {{"axes", {{"envs", Json::array({Json::parse(world)})}}},
                        {"settings", {{"discount", stored}}}};
    return comparable_settings(study, {{"discount", "auto"}})["discount"];
  };
  CHECK(discount_after(R"({"name": "cartpole"})", 0.99) == "auto");
  CHECK(discount_after(R"({"name": "cartpole"})", 0.9) == 0.9);
  CHECK(discount_after(R"({"name": "pendulum", "continuous": true})", 0.99) == 0.99);
}

TEST_CASE("upgrading leaves alone what is of today, and what is damaged") {
  for (const char* text :
       {R"({"format_version": 1, "build": "new", "numerics": "same"})",
        R"({"rows": [{"status": "ok", "detected_share": 1}], "detection": {"miss_rate": [1]}})",
        R"({"rows": [{"status": "ok"}], "detection": {"miss_rate": []}})",
        R"({"rows": [{"status": "ok"}], "detection": {"miss_rate": ["x"]}})",
        R"({"rows": {"0": {"status": "ok"}}, "detection": {"miss_rate": [1]}})",
        R"({"study": {"axes": {"trainers": [3]}}})", "[]", "7"}) {
    CAPTURE(text);
    CHECK(upgraded(text) == Json::parse(text));
  }
}
