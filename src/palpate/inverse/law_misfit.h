#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/misfit.h"

namespace palpate::inverse {

/// A Misfit for choosing between laws, whose few unknowns cannot absorb the model's errors as a map does.
/// Errors that patches of the body share count once, and forces count as far as they are followed.
class LawMisfit {
 public:
  LawMisfit() = default;
  /// Lowers the plain weights to suit a prediction's residuals. The problem must outlive it.
  LawMisfit(const Problem& problem, const Misfit& plain, std::span<const double> prediction);

  const std::vector<double>& target() const { return target_; }
  const std::vector<double>& weight() const { return weight_; }

  /// χ².
  struct Costs {
    double displacements = 0;
    double forces = 0;
  };
  Costs costs(std::span<const double> prediction) const;
  /// Minus twice the logarithm of the likelihood, up to a constant.
  double deviance(const Costs& costs) const;
  /// Whether one prediction misses the forces by more than another does, beyond their noise.
  bool loses_forces(const Costs& one, const Costs& other) const {
    return (one.forces - other.forces) * force_inflation_ > forces_;
  }
  /// How many were measured.
  double forces() const { return forces_; }

 private:
  double shared_error(std::span<const double> prediction) const;

  const Problem* problem_ = nullptr;
  std::vector<double> target_;
  std::vector<double> weight_;
  double forces_ = 0;
  /// The factor by which the forces' weights were lowered.
  double force_inflation_ = 1;
};

}  // namespace palpate::inverse
