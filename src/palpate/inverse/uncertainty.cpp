#include "palpate/inverse/uncertainty.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "palpate/core/dot.h"
#include "palpate/signal/statistics.h"

namespace palpate::inverse {
namespace {

// Set so that intervals cover as they should on simulated phantoms (benchmarks/intervals.py).
constexpr double mesh_bias = 0.001;
constexpr double share_of_contrast = 0.008;
constexpr double share_of_step = 0.2;
constexpr double per_cell_of_gap = 0.02;
/// Without a body, unknown forces round the view can stand in for a layer or a slow change of modulus, and
/// the prior then flattens it.
constexpr double hidden_by_free_edges = 0.1;
/// The posterior takes the learned prior, and so the places of the edges, as known. That understates the
/// variance of contrasts by this factor, though not that of the map's level.
constexpr double contrast_inflation = 3;
/// The prior never lets tissue be quite flat, which alone gives each cell this much deviation.
constexpr double ripple = 0.0019;
/// The share of the cells' unmodelled errors that a region's mean keeps.
constexpr double shared_by_region = 0.5;

/// At finite strain (benchmarks/laws.py). The factor undoes the forces' extra weight in the fit, and more.
constexpr double law_bias = 0.005;
constexpr double rest_inflation = 4;

/// Of a body at finite strain: the relative error of the slope at rest of a parabola through the forces. The
/// posterior understates it, since it takes the law's form as exact.
double error_at_rest(const Problem& problem) {
  if (!problem.domain->kinematics().finite_strain) return 0;
  // Σ w aⁿ for n = 0, 1, 2, with the weights of log force. Bending by more than 1 would be unusual.
  std::array<double, 3> moments = {0, 0, 1};
  for (const Step& step : problem.steps) {
    for (std::size_t gauge = 0; gauge < step.force.size(); ++gauge) {
      const double weight = std::pow(step.force[gauge] / step.force_deviation[gauge], 2);
      for (int n = 0; n < 3 && std::isfinite(weight); ++n) moments[n] += weight * std::pow(step.amplitude, n);
    }
  }
  const double variance = moments[2] / (moments[0] * moments[2] - moments[1] * moments[1]);
  return std::isfinite(variance) && problem.steps.size() > 1
             ? std::hypot(law_bias, rest_inflation * std::sqrt(variance))
             : 0;
}

/// For each cell of a field: where in it an edge lies, and what a hole in the data hides.
std::vector<double> unmodelled_errors(const Problem& problem, std::span<const double> field) {
  std::vector<double> errors = smoothed(problem.links, roughness(problem.links, field), 2);
  for (std::size_t cell = 0; cell < errors.size(); ++cell) {
    errors[cell] = std::hypot(share_of_step * std::sqrt(errors[cell]),
                              per_cell_of_gap * problem.gap[cell] / problem.cell_size);
  }
  return errors;
}

}  // namespace

Uncertainty::Uncertainty(const Fit& fit, std::span<const double> anchor)
    : fit_(fit), anchor_(fit.by_unknown(anchor)) {
  const Problem& problem = fit.problem();
  const int cells = problem.domain->cell_count();
  const std::vector<double> moduli = fit.by_cell(fit.values());
  level_ = anchor.empty() ? signal::median(moduli) : dot(moduli, anchor);
  if (anchor.empty()) extrapolation_ = error_at_rest(problem);
  // var(m - a·m) = var(m) - 2 cov(m, a·m) + var(a·m).
  const std::vector<double> covariance = fit.covariance_with(anchor_);
  const double anchor_variance = dot(anchor_, covariance);
  std::vector<double> posterior(cells);
  for (int cell = 0; cell < cells; ++cell) {
    const int own = fit.unknowns().index(0, cell);
    posterior[cell] = std::max(0.0, fit.variances().unknowns[own] - 2 * covariance[own] + anchor_variance);
  }
  std::vector<double> even(problem.seen.begin(), problem.seen.end());
  const double seen = std::reduce(even.begin(), even.end());
  for (double& weight : even) weight /= seen;
  level_variance_ = std::min(std::ranges::min(posterior), variance_of_mean(std::move(even)));

  unmodelled_ = unmodelled_errors(problem, moduli);
  for (int cell = 0; cell < cells; ++cell) {
    cells_.push_back(deviation(moduli[cell], std::max(level_variance_, posterior[cell] - ripple * ripple),
                               unmodelled_[cell]));
  }
}

double Uncertainty::deviation(double log_modulus, double posterior_variance, double unmodelled) const {
  const double variance = std::min(posterior_variance, level_variance_) +
                          contrast_inflation * std::max(0.0, posterior_variance - level_variance_);
  const Problem& problem = fit_.problem();
  const bool has_free_edges = !problem.lines.empty() && problem.setups[0].gauges.empty();
  return std::hypot(std::sqrt(variance), std::hypot(unmodelled, extrapolation_),
                    std::hypot(has_free_edges ? hidden_by_free_edges : mesh_bias,
                               share_of_contrast * (log_modulus - level_)));
}

double Uncertainty::variance_of_mean(std::vector<double> weights) const {
  weights = fit_.by_unknown(weights);
  std::ranges::transform(weights, anchor_, weights.begin(), std::minus<>());
  return std::max(0.0, dot(weights, fit_.covariance_with(weights)));
}

double Uncertainty::of_mean(const std::vector<double>& weights) const {
  return deviation(dot(weights, fit_.by_cell(fit_.values())), variance_of_mean(weights),
                   std::hypot(shared_by_region * dot(unmodelled_, weights), dot(disagreement_, weights)));
}

std::vector<double> Uncertainty::of_field(std::size_t variable) const {
  const Problem& problem = fit_.problem();
  const auto by_cell = [&](const std::vector<double>& by_unknown) {
    std::vector<double> values(problem.domain->cell_count());
    for (int cell = 0; cell < std::ssize(values); ++cell)
      values[cell] = by_unknown[fit_.unknowns().index(variable, cell)];
    return values;
  };
  std::vector<double> deviations = unmodelled_errors(problem, by_cell(fit_.values()));
  std::ranges::transform(deviations, by_cell(fit_.variances().unknowns), deviations.begin(),
                         [](double unmodelled, double variance) {
                           return std::hypot(unmodelled, mesh_bias,
                                             std::sqrt(contrast_inflation * std::max(0.0, variance)));
                         });
  return deviations;
}

void Uncertainty::widen(std::vector<double> deviations) {
  disagreement_ = std::move(deviations);
  for (std::size_t cell = 0; cell < cells_.size(); ++cell)
    cells_[cell] = std::hypot(cells_[cell], disagreement_[cell]);
}

}  // namespace palpate::inverse
