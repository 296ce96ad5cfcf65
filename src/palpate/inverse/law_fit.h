#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "palpate/inverse/fit.h"
#include "palpate/inverse/law_misfit.h"
#include "palpate/inverse/law_unknowns.h"

namespace palpate::inverse {

/// A fit with so few unknowns that J is formed column by column, and solved by Levenberg-Marquardt.
class LawFit {
 public:
  /// `mesh_error` is what a finer mesh would add to each prediction, or empty. The fit finds how much of it
  /// the data show. Throws ConvergenceError if the start has no equilibrium.
  LawFit(const std::shared_ptr<const Problem>& problem, Laws start, std::span<const double> controls,
         std::vector<double> mesh_error = {});

  /// Takes the weights from the present residuals.
  void reweigh();
  /// Takes the weights of another fit of the same problem, so that the two can be compared.
  void weigh_as(const LawFit& other) { misfit_ = other.misfit_; }
  /// Stops when χ² falls by less than 1.
  void descend(int most_steps, const Progress& progress);
  /// Whether the last descent came to that.
  bool has_settled() const { return has_settled_; }
  /// Twice the logarithm of the odds against a fit with the same weights.
  double gain_over(const LawFit& other) const {
    return misfit_.deviance(other.costs()) - misfit_.deviance(costs());
  }
  bool loses_forces_to(const LawFit& other) const { return misfit_.loses_forces(costs(), other.costs()); }

  Laws laws() const { return unknowns_.laws_at(values_); }
  std::span<const double> controls() const { return std::span(values_).subspan(unknowns_.first_control()); }
  const std::vector<double>& mesh_error() const { return mesh_error_; }
  const Fit& fit() const { return *fit_; }
  const std::vector<Iteration>& history() const { return history_; }
  /// The standard deviation of a property of one part's law, after `descend`.
  double deviation_of(std::size_t part,
                      const std::function<double(const material::Material&)>& property) const;

 private:
  /// Returns false where there is no equilibrium.
  bool solve(std::span<const double> values);
  LawMisfit::Costs costs() const { return misfit_.costs(prediction_); }
  std::vector<std::vector<double>> columns(std::span<const double> values) const;
  material::NormalEquations linearize(std::span<const double> values) const;

  LawUnknowns unknowns_;
  std::vector<double> values_;
  std::unique_ptr<Fit> fit_;
  std::vector<double> mesh_error_;
  /// Of the last solve, with the correction.
  std::vector<double> prediction_;
  LawMisfit misfit_;
  material::NormalEquations equations_;
  std::vector<Iteration> history_;
  bool has_settled_ = false;
};

}  // namespace palpate::inverse
