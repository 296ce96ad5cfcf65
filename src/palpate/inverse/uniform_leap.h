#pragma once

#include <span>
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

  /// After each pass, whose force solve had this misfit. May move the networks' weights within their bounds,
  /// or take back a leap that made the misfit much worse.
  void consider(double misfit, std::vector<material::Material>& networks);

 private:
  /// How many times over to repeat the last pass.
  double repeats(std::span<const double> units) const;

  double strain_;
  /// The longest leap, in changes that matter.
  double longest_ = 0.2;
  /// From before a leap that has yet to prove itself; else empty.
  std::vector<material::Material> origin_;
  double origin_misfit_ = 0;
  /// The weights of all networks after each pass since the last leap.
  std::vector<std::vector<double>> passes_;
};

}  // namespace palpate::inverse
