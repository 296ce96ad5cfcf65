#pragma once

#include <array>
#include <vector>

#include "palpate/inverse/step_subset.h"
#include "palpate/inverse/training_pairs.h"

namespace palpate::inverse {

/// The shares of the largest motion up to which the steps are taken in, one after another.
inline constexpr std::array growing_reach = {0.3, 0.6, 1e300};

/// The autoprogressive loop with a material that is the same everywhere, or in each of a few parts.
class UniformLoop {
 public:
  /// Over the problem's steps whose motion is within `reach`, and each acquisition's smallest.
  UniformLoop(const Problem& whole, double reach, bool learns_poisson);

  /// Both solves. `loads` are on the whole problem's controls; those that were not measured follow the
  /// displacements. Networks that cannot carry them are stiffened; if that fails too, it throws
  /// ConvergenceError. Returns the pairs of each kind.
  std::vector<TrainingPairs> solve(fem::Materials& networks, std::vector<double>& loads);
  /// Solves, and trains. Returns the largest relative change of the modulus or a load.
  double pass(std::vector<std::size_t> shape, material::Material& network, std::vector<double>& loads);
  /// From now on the weights are those of the noise, and the springs average it.
  void weigh_by_noise();
  /// The last force solve's mean absolute misfit, in mm.
  double misfit() const { return misfit_.mean_absolute_residual(solves_.force_prediction()); }

 private:
  StepSubset steps_;
  const Problem& problem_;
  TwoSolves solves_;
  Misfit misfit_;
  bool learns_poisson_;
  double firmness_;
  double load_change_ = 0;
};

}  // namespace palpate::inverse
