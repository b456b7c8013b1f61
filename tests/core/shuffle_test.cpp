#include "core/shuffle.h"

#include <set>
#include <vector>

#include <doctest/doctest.h>

using namespace tacit;

TEST_CASE("a shuffle of any length has each number once") {
  for (const int count : {1, 2, 3, 16, 17, 100, 2048, 2049}) {
    const Shuffle order({{9, 9}, Purpose::kShuffle, count}, count);
    std::set<int> seen;
    for (int place = 0; place < count; ++place) seen.insert(order(place));
    CHECK(std::ssize(seen) == count);
    CHECK(*seen.begin() == 0);
    CHECK(*seen.rbegin() == count - 1);
  }
}

TEST_CASE("over many shuffles, two neighbouring places hold any two numbers about equally often") {
  constexpr int kCount = 40;
  constexpr int kEach = 100;
  std::vector<int> counts(std::size_t{kCount} * kCount);
  for (int epoch = 0; epoch < kEach * kCount * (kCount - 1); ++epoch) {
    const Shuffle order({{3, 4}, Purpose::kShuffle, epoch}, kCount);
    ++counts[order(0) * kCount + order(1)];
  }
  for (int pair = 0; pair < kCount * kCount; ++pair) {
    if (pair / kCount != pair % kCount) REQUIRE(std::abs(counts[pair] - kEach) < kEach / 2);
  }
}
