#pragma once

#include <vector>

#include "palpate/inverse/two_solves.h"

// Learning from pairs: in each cell, the displacement solve's strain and the force solve's stress.
namespace palpate::inverse {

/// Those of the steps whose loads are known, as the material network sees them through the spatial one.
class TrainingPairs {
 public:
  /// In the cells of one `kind` of material. Unless it `learns_poisson`, training keeps a network's Poisson's
  /// ratio.
  TrainingPairs(const TwoSolves& solves, int kind, bool learns_poisson);

  /// Trains the network's output weights and its `shape` weights. Returns the relative error that is left.
  /// The `anchor` (material/training.h) keeps a shape weight that the pairs do not call for where it is.
  double train(std::vector<std::size_t> shape, material::Material& network, double anchor = 0.01) const;

 private:
  material::Kinematics kinematics_;
  bool learns_poisson_;
  std::vector<double> strains_;
  std::vector<double> stresses_;
  std::vector<double> weights_;
};

/// For each cell, the factor on its stiffness that fits its own pairs best.
std::vector<double> stiffening_by_pairs(const TwoSolves& solves);

}  // namespace palpate::inverse
