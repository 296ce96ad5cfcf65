#pragma once

#include <vector>

#include "palpate/material/material.h"

namespace palpate::inverse {

/// What hardly changes the stresses, such as a law's shape or a contrast between parts, creeps by a few
/// percent of what is left in each autoprogressive pass. Once two passes move the weights the same way, this
/// goes to the end of that geometric series (Aitken's extrapolation).
class Leap {
 public:
  /// The strain reached says how large a change of each weight matters.
  explicit Leap(double strain) : strain_(strain) {}

  /// After each pass. May move the networks' weights, within their bounds.
  void consider(std::vector<material::Material>& networks);

 private:
  double strain_;
  /// The weights of all networks after each pass since the last leap.
  std::vector<std::vector<double>> passes_;
};

}  // namespace palpate::inverse
