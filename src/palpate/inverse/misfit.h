#pragma once

#include <span>
#include <vector>

#include "palpate/inverse/forward.h"

namespace palpate::inverse {

/// The measurements, in the order of a problem's observations, and how much each counts: the cost of a
/// prediction is ½ Σ weight (prediction - target)². The weights follow the residuals, which makes the fit
/// robust.
class Misfit {
 public:
  explicit Misfit(const Problem& problem);

  /// Finds the noise levels and the outliers anew. `fitted` is how many numbers the fit has in effect
  /// determined.
  void reweigh(const Forward& forward, double fitted);
  /// The same from a prediction and each step's displacements at the dofs.
  void reweigh(std::span<const double> prediction, const std::vector<std::span<const double>>& displacements,
               double fitted);
  /// Leaves the forces out until the next `reweigh`.
  void ignore_forces();
  /// Counts each component as no better than the acquisition's worst, until the next `reweigh`.
  void level_components();

  const std::vector<double>& target() const { return target_; }
  const std::vector<double>& weight() const { return weight_; }
  double cost(std::span<const double> prediction) const;
  /// Of the displacements, in mm.
  double mean_absolute_residual(std::span<const double> prediction) const;

  /// What the fit leaves of one component of one acquisition.
  struct Residual {
    /// Of one measurement, in mm.
    double deviation = missing;
    /// The white noise that the weights stand for.
    double effective = missing;
    double count = 0;
    double outliers = 0;
  };
  const Residual& residual(int setup, int component) const { return residuals_[setup][component]; }

 private:
  /// Averages a step's frames at one value. While they disagree, the one farthest from the prediction is left
  /// out.
  bool pool(const Step& step, std::size_t value, double prediction);
  void reweigh_component(int setup, int component, std::span<const double> prediction, double fitted_share);

  const Problem& problem_;
  std::vector<double> target_;
  /// 1 / standard deviation, in those of one typical measurement; zero where there is none.
  std::vector<double> quality_;
  /// In mm.
  std::vector<double> mesh_error_;
  std::vector<double> weight_;
  /// For each step, the values at which its frames disagree.
  std::vector<std::vector<std::size_t>> disputed_;
  std::vector<std::vector<Residual>> residuals_;
  double measured_ = 0;
};

}  // namespace palpate::inverse
