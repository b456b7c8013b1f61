#include "nets/poisson.h"

#include <vector>

#include <doctest/doctest.h>

#include "core/cpu_team.h"

using namespace tacit;

TEST_CASE("a Poisson batch takes each record independently, at the stated rate") {
  constexpr int kRounds = 20'000;
  for (const auto& shape : {std::pair{500, 13}, {400, 200}, {10, 9}}) {
    const int records = shape.first;
    const double rate = 1.0 * shape.second / records;
    std::vector<int> taken(records, 0);
    double squares = 0;
    for (int round = 0; round < kRounds; ++round) {
      std::int32_t positions[kPoissonPositions];
      int size = 0;
      each_poisson_sample(CpuTeam{}, {{1, 2}, Purpose::kBatch, round}, records, shape.second,
                          positions, [&](int record) {
                            ++taken.at(record);
                            ++size;
                          });
      squares += std::pow(size - shape.second, 2);
    }
    double worst = 0;
    for (const int count : taken) worst = std::max(worst, std::abs(count - kRounds * rate));
    CAPTURE(records);
    CHECK(worst < 4.5 * std::sqrt(kRounds * rate * (1 - rate)));
    // A batch of fixed size would have no variance.
    CHECK(std::abs(squares / kRounds / (records * rate * (1 - rate)) - 1) < 0.05);
  }
}

TEST_CASE("a second pass has the same batch, whether the first could keep it or not") {
  int kept = 0;
  for (int expected = 1; expected < 700; ++expected) {
    std::int32_t positions[kPoissonPositions];
    std::vector<int> batches[2];
    bool is_drawn = false;
    for (std::vector<int>& batch : batches) {
      is_drawn = each_poisson_sample(
          CpuTeam{}, {{1, 2}, Purpose::kBatch, expected}, 5000, expected, positions,
          [&](int record) { batch.push_back(record); }, is_drawn);
    }
    CHECK(batches[0] == batches[1]);
    kept += is_drawn ? 1 : 0;
  }
  CHECK(kept > 300);
  CHECK(kept < 450);
}
