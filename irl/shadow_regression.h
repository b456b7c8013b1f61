// Kernel ridge regression from descriptions of policies to the parameters of their worlds.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tacit {

// One way to describe every policy by numbers. The shadows come first, and the checked policy last.
struct PolicyView {
  std::string name;
  bool has_one_unit = true;  // Or else each number is divided by its spread among the shadows.
  std::vector<std::vector<float>> policies = {};
};

class ShadowRegression {
 public:
  explicit ShadowRegression(std::span<const PolicyView> views);

  struct Guesses {
    std::vector<double> values;  // For each policy that was asked about, from 0 to 1.
    std::string view;
  };
  // `targets` is [parameter][shadow], each drawn evenly from 0 to 1. For each parameter the view,
  // the kernel's width and the ridge are chosen by leaving out one of `known` at a time.
  std::vector<Guesses> guess(const std::vector<std::vector<double>>& targets,
                             std::span<const int> known, std::span<const int> asked) const;

 private:
  // Squared, between every two policies, with a mean of 1 among the shadows.
  struct Distances {
    std::string view;
    std::vector<float> values;
  };

  std::size_t policies_;
  std::vector<Distances> distances_;
};

}  // namespace tacit
