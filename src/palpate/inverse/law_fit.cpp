#include "palpate/inverse/law_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/material/parameters.h"

namespace palpate::inverse {

using material::Material;
using material::NormalEquations;

LawFit::LawFit(const std::shared_ptr<const Problem>& problem, Laws start, std::span<const double> controls,
               std::vector<double> mesh_error)
    : unknowns_(*problem, std::move(start), controls),
      values_(unknowns_.start()),
      mesh_error_(std::move(mesh_error)) {
  mesh_error_.resize(problem->observation_count);
  Unknowns of_fit = unknowns_.of_fit(*problem);
  std::vector<double> values = unknowns_.fit_values(values_, of_fit);
  fit_ = std::make_unique<Fit>(problem, std::move(of_fit), std::move(values));
  solve(values_);
}

bool LawFit::solve(std::span<const double> values) {
  std::vector<double> wanted = unknowns_.fit_values(values, fit_->unknowns());
  if (wanted != fit_->values() && !fit_->try_values(std::move(wanted))) return false;
  prediction_ = fit_->forward().prediction();
  for (std::size_t i = 0; i < prediction_.size(); ++i)
    prediction_[i] += values[unknowns_.correction()] * mesh_error_[i];
  return true;
}

void LawFit::reweigh() {
  fit_->reweigh();
  misfit_ = LawMisfit(fit_->problem(), fit_->misfit(), prediction_);
}

/// Of J. Without memory a control moves its own step alone, so one column serves the same control of every
/// step.
std::vector<std::vector<double>> LawFit::columns(std::span<const double> values) const {
  constexpr double nudge = 1e-6;
  const Problem& problem = fit_->problem();
  const Forward& forward = fit_->forward();
  const std::size_t laws = unknowns_.first_control();
  std::size_t width = 0;
  for (const Setup& setup : problem.setups) width = std::max(width, setup.controls.size());
  std::vector<std::vector<double>> columns(laws + (forward.has_memory() ? problem.control_count : width));
  parallel_for(columns.size(), [&](std::size_t k) {
    std::vector<double> moved(values.begin(), values.end());
    const double change = nudge * unknowns_.bounds()[k].scale;
    if (k < laws || forward.has_memory()) moved[k] += change;
    for (const Step& step : problem.steps) {
      if (k >= laws && !forward.has_memory() && k - laws < problem.setup_of(step).controls.size())
        moved[k + step.first_control] += change;
    }
    std::vector<double> direction = unknowns_.fit_values(moved, fit_->unknowns());
    for (std::size_t i = 0; i < direction.size(); ++i)
      direction[i] = (direction[i] - fit_->values()[i]) / change;
    columns[k] = k == unknowns_.correction() ? mesh_error_ : forward.apply(direction);
  });
  return columns;
}

NormalEquations LawFit::linearize(std::span<const double> values) const {
  const Problem& problem = fit_->problem();
  const bool has_memory = fit_->forward().has_memory();
  const std::size_t laws = unknowns_.first_control();
  const std::vector<std::vector<double>> slopes = columns(values);
  NormalEquations all(values.size());
  for (const Step& step : problem.steps) {
    const std::size_t size = has_memory ? slopes.size() : laws + problem.setup_of(step).controls.size();
    NormalEquations own(size);
    std::vector<double> row(size);
    for (std::size_t i = step.first_observation; i < problem.first_gauge(step) + step.force.size(); ++i) {
      if (misfit_.weight()[i] == 0) continue;
      for (std::size_t k = 0; k < size; ++k) row[k] = slopes[k][i];
      own.add(prediction_[i] - misfit_.target()[i], row.data(), misfit_.weight()[i]);
    }
    const auto place = [&](std::size_t k) { return k < laws || has_memory ? k : k + step.first_control; };
    for (std::size_t i = 0; i < size; ++i) {
      all.gradient[place(i)] += own.gradient[i];
      for (std::size_t j = 0; j <= i; ++j) all.matrix[place(i) * all.size() + place(j)] += own.at(i, j);
    }
  }
  unknowns_.add_prior(values, all);
  return all;
}

void LawFit::descend(int most_steps, const Progress& progress) {
  const auto shear_at = [&](std::span<const double> values) {
    return material::shear_modulus(unknowns_.material_at(values, 0));
  };
  double best = HUGE_VAL;
  int count = 0;
  const auto evaluate = [&](std::vector<double>& values) {
    progress.report("learning the law", 1 - std::pow(0.75, count++));
    const auto [displacements, forces] =
        unknowns_.admit(values_, values) && solve(values) ? costs() : LawMisfit::Costs{HUGE_VAL};
    const double cost = displacements + forces + unknowns_.prior_cost(values);
    NormalEquations equations;
    if (cost < best) {
      equations = linearize(values);
      history_.push_back({fit_->misfit().mean_absolute_residual(fit_->forward().prediction()),
                          std::abs(std::log(shear_at(values) / shear_at(values_)))});
    }
    best = std::min(best, equations.cost = cost);
    return equations;
  };
  const double tolerance = 1 / std::max(costs().displacements + misfit_.forces(), 10.0);
  equations_ = material::minimize(evaluate, unknowns_.bounds(), values_,
                                  {.most_iterations = most_steps, .tolerance = tolerance});
  if (!solve(values_))
    throw ConvergenceError("the fitted law has no equilibrium; check the study with --check");
  has_settled_ = count <= most_steps;
}

double LawFit::deviation_of(std::size_t part, const std::function<double(const Material&)>& property) const {
  std::vector<double> slopes(values_.size());
  const double base = property(unknowns_.material_at(values_, part));
  for (std::size_t k = part * unknowns_.per_part(); k < (part + 1) * unknowns_.per_part(); ++k) {
    const double change = 1e-4 * unknowns_.bounds()[k].scale;
    std::vector<double> moved = values_;
    moved[k] += change;
    slopes[k] = (property(unknowns_.material_at(moved, part)) - base) / change;
  }
  const std::vector<double> covariance = material::solve(equations_, slopes);
  return std::sqrt(std::inner_product(slopes.begin(), slopes.end(), covariance.begin(), 0.0));
}

}  // namespace palpate::inverse
