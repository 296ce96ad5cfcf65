#include "palpate/inverse/fit.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/error.h"
#include "palpate/inverse/conjugate_gradients.h"

namespace palpate::inverse {

std::vector<double> Fit::by_cell(std::span<const double> by_unknown) const {
  std::vector<double> values(problem_->domain->cell_count());
  for (int cell = 0; cell < values.size(); ++cell) values[cell] = by_unknown[unknowns_.index(0, cell)];
  return values;
}

std::vector<double> Fit::by_unknown(std::span<const double> cell_weights) const {
  std::vector<double> sums(unknowns_.size());
  for (int cell = 0; cell < cell_weights.size(); ++cell) sums[unknowns_.index(0, cell)] += cell_weights[cell];
  return sums;
}

Fit::Fit(std::shared_ptr<const Problem> problem, Unknowns unknowns, std::vector<double> values,
         std::vector<Iteration> history)
    : problem_(std::move(problem)),
      unknowns_(std::move(unknowns)),
      forward_(*problem_, unknowns_),
      misfit_(*problem_),
      prior_(*problem_, unknowns_),
      history_(std::move(history)) {
  move_to(std::move(values));
}

void Fit::move_to(std::vector<double> values) {
  values_ = std::move(values);
  forward_.solve(values_);
  forward_.accept();
}

std::vector<double> Fit::descent() const {
  std::vector<double> pull(problem_->observation_count);
  for (std::size_t i = 0; i < pull.size(); ++i)
    pull[i] = misfit_.weight()[i] * (forward_.prediction()[i] - misfit_.target()[i]);
  std::vector<double> gradient = forward_.apply_transposed(pull);
  prior_.add_gradient(values_, gradient);
  for (double& slope : gradient) slope = -slope;
  return gradient;
}

std::vector<double> Fit::hessian_product(std::span<const double> direction) const {
  std::vector<double> change = forward_.apply(direction);
  std::ranges::transform(change, misfit_.weight(), change.begin(), std::multiplies<>());
  std::vector<double> product = forward_.apply_transposed(change);
  prior_.add_product(direction, product);
  return product;
}

bool Fit::pin_at_bounds(std::span<const double> push, std::span<double> downhill) {
  bool pinned_shared = false;
  for (std::size_t v = 0; v < unknowns_.variables().size(); ++v) {
    const Variable& variable = unknowns_.variables()[v];
    for (std::size_t i = unknowns_.first(v); i < unknowns_.first(v + 1); ++i) {
      if (downhill[i] == 0 ||
          (push[i] < 0 ? values_[i] - variable.lower : variable.upper - values_[i]) > 1e-6)
        continue;
      prior_.pin(i, values_[i]);
      downhill[i] = 0;
      pinned_shared |= !variable.is_field;
    }
  }
  return pinned_shared;
}

std::vector<double> Fit::newton_direction() {
  if (!curvature_)
    curvature_ = (suits_dense_curvature(forward_) ? dense_curvature : saddle_curvature)(forward_, prior_);
  std::vector<double> downhill = descent();
  pin_at_bounds(downhill, downhill);
  // Clipping a shared unknown would spoil the step of all that move with it, so it is pinned and the step
  // found again.
  for (;;) {
    curvature_->factorize(misfit_.weight());
    std::vector<double> direction = solve_hessian(downhill);
    if (!pin_at_bounds(direction, downhill)) return direction;
  }
}

std::vector<double> Fit::solve_hessian(std::vector<double> right_side) const {
  // The factor holds few of a specimen's load cases, and is blind to what only the others show. One such
  // direction can make up nearly all of the first residual, and an iteration costs far less than a further
  // step.
  const double tolerance = problem_->lines.empty() ? 1e-4 : 0.05;
  return conjugate_gradients([&](auto vector) { return hessian_product(vector); },
                             [&](auto vector) { return curvature_->solve(vector); }, std::move(right_side),
                             tolerance, 30);
}

bool Fit::try_values(std::vector<double> values) {
  try {
    forward_.solve(values);
  } catch (const ConvergenceError&) {
    return false;
  }
  values_ = std::move(values);
  forward_.accept();
  return true;
}

double Fit::step() {
  misfit_.reweigh(forward_, prior_.determined());
  prior_.center(values_);
  const std::vector<double> direction = newton_direction();
  const std::vector<double> start = values_;
  const double start_cost = cost();
  const auto is_lower_at = [&](double length) {
    if (!try_values(unknowns_.moved(start, direction, length))) return false;
    if (cost() <= start_cost) return true;
    // A step along a curved valley climbs its side. A second, with the same factorisation, comes down again.
    const std::vector<double> correction = solve_hessian(descent());
    return try_values(unknowns_.moved(values_, correction, 1)) && cost() <= start_cost;
  };
  double length = unknowns_.longest_step(start, direction);
  int tries = 4;
  for (; tries > 0 && !is_lower_at(length); --tries) length /= 3;
  if (tries == 0) move_to(start);

  double change = 0;
  for (std::size_t i = 0; i < unknowns_.first_control(); ++i) change += std::abs(values_[i] - start[i]);
  change /= length * static_cast<double>(unknowns_.first_control());
  history_.push_back({misfit_.mean_absolute_residual(forward_.prediction()), change});
  return change;
}

void Fit::converge(double tolerance, int most_steps, const Progress& progress) {
  const std::string stage = fmt::format("fitting {} cells", problem_->domain->cell_count());
  for (int count = 1;; ++count) {
    progress.report(stage, 1 - std::pow(0.75, count - 1));
    const double change = step();
    progress.report(stage, 1 - std::pow(0.75, count));
    variances_ = curvature_->variances();
    if ((change < tolerance && count > 2) || count == most_steps) return;
    prior_.learn(values_, variances_);
  }
}

bool Fit::has_settled() const {
  // A step that found no way down changes nothing, which means rest only if the fit had already slowed.
  const auto moved =
      std::find_if(history_.rbegin(), history_.rend(), [](const Iteration& step) { return step.change > 0; });
  if (moved == history_.rend()) return !history_.empty();
  return moved->change < (moved == history_.rbegin() ? 0.01 : 0.05);
}

void Fit::fit_controls() {
  misfit_.reweigh(forward_, 0);
  misfit_.ignore_forces();
  prior_.center(values_);
  const auto only_controls = [&](std::span<const double> vector) {
    std::vector<double> kept(vector.begin(), vector.end());
    std::fill_n(kept.begin(), unknowns_.first_control(), 0.0);
    return kept;
  };
  move_to(unknowns_.moved(values_,
                          conjugate_gradients([&](auto vector) { return hessian_product(vector); },
                                              only_controls, descent(), 1e-3, 100),
                          1));
  misfit_.reweigh(forward_, 0);
}

void Fit::match_forces() {
  double measured = 0;
  double predicted = 0;
  for (const Step& step : problem_->steps) {
    for (std::size_t gauge = 0; gauge < step.force.size(); ++gauge) {
      if (std::isnan(step.force[gauge])) continue;
      measured += std::abs(step.force[gauge]);
      predicted += std::abs(forward_.prediction()[problem_->first_gauge(step) + gauge]);
    }
  }
  if (!(measured > 0 && predicted > 0)) return;
  std::vector<double> values = values_;
  for (std::size_t i = 0; i < unknowns_.parts(0); ++i) values[i] += std::log(measured / predicted);
  move_to(std::move(values));
}

}  // namespace palpate::inverse
