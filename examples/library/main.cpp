// Trains a policy at three values of epsilon, and attacks each.
#include <exception>
#include <iostream>

#include <tacit/tacit.h>

int main(int count, char** arguments) {
  try {
    tacit::Problem lake;
    lake.map = count > 1 ? arguments[1] : "5x5-ring";
    for (const double epsilon : {10.0, 1.0, 0.1}) {
      const tacit::TrainedPolicy policy = tacit::train_policy(lake, "dqn-dp-adam", epsilon);
      const tacit::AttackReport leak = tacit::attack_policy(lake, policy.actions, "maxent");
      std::cout << "epsilon " << epsilon << " per " << policy.privacy_unit << ": normalised return "
                << policy.normalized_return << ", correlation " << leak.correlation << ", chance "
                << leak.chance_correlation << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
