// Trains a policy at three values of epsilon, and attacks each.
#include <exception>
#include <iostream>

#include <tacit/tacit.h>

int main(int count, char** arguments) {
  try {
    const auto lake = tacit::World::from_map(count > 1 ? arguments[1] : "5x5-ring");
    for (const double epsilon : {10.0, 1.0, 0.1}) {
      const tacit::TrainResult trained = tacit::train({lake, "dqn-dp-adam", epsilon, /*seed=*/0});
      const tacit::AttackResult found =
          tacit::attack({lake, tacit::Actions{trained.policy}, "maxent"});
      std::cout << "epsilon " << epsilon << " per " << trained.privacy_unit
                << ": normalised return " << trained.normalized_return << ", correlation "
                << found.leak.correlation << ", chance " << found.chance.correlation << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
