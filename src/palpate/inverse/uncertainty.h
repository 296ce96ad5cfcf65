#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/fit.h"

namespace palpate::inverse {

/// How far a fit's log moduli may be from the truth: the posterior's spread, and what the posterior cannot
/// know, which is the mesh's own error, where in a cell an edge lies, and what a hole in the data hides.
class Uncertainty {
 public:
  /// The fit must have converged, and outlive it. If a weighted mean of the cells' log moduli is known, or is
  /// the unit, `anchor` holds those weights.
  Uncertainty(const Fit& fit, std::span<const double> anchor);

  /// The standard deviation of a cell's log modulus.
  double of_cell(int cell) const { return cells_[cell]; }
  /// The same for a mean with these weights on the cells, which sum to 1.
  double of_mean(const std::vector<double>& weights) const;

  /// The standard deviation of another field's unknown, for each cell.
  std::vector<double> of_field(std::size_t variable) const;

  /// Adds a standard deviation for each cell, with a sign by which they add up or cancel in a mean.
  void widen(std::vector<double> deviations);

 private:
  double variance_of_mean(std::vector<double> weights) const;
  double deviation(double log_modulus, double posterior_variance, double unmodelled) const;

  const Fit& fit_;
  std::vector<double> anchor_;
  /// The log modulus that contrasts are against, and the posterior variance that all cells share.
  double level_ = 0;
  double level_variance_ = 0;
  /// What following the forces back to zero strain adds to that.
  double extrapolation_ = 0;
  std::vector<double> cells_;
  /// The part of each cell's deviation that the posterior does not hold.
  std::vector<double> unmodelled_;
  std::vector<double> disagreement_;
};

/// Standard deviations from the middle to either end of a 90% interval.
inline constexpr double interval_half_width = 1.6449;

}  // namespace palpate::inverse
