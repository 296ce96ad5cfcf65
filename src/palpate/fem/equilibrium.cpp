#include "palpate/fem/equilibrium.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "palpate/core/error.h"

namespace palpate::fem {
namespace {

constexpr int most_iterations = 20;
constexpr double smallest_part = 1.0 / 256;

/// The most that an iterative solver is asked to cut a residual by: what single precision allows, and what
/// the next step of Newton's method would not undo.
constexpr double linear_reduction = 1e-5;
constexpr double newton_reduction = 1e-2;

double norm(std::span<const double> values) {
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0));
}

bool is_zero(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == 0; });
}

/// (1 - fraction) from + fraction to, where an empty `to` is zero.
std::vector<double> blend(std::span<const double> from, std::span<const double> to, double fraction) {
  std::vector<double> result(from.size());
  for (std::size_t i = 0; i < from.size(); ++i)
    result[i] = std::lerp(from[i], to.empty() ? 0 : to[i], fraction);
  return result;
}

}  // namespace

Equilibrium::Equilibrium(std::shared_ptr<const Supports> supports, const SharedTangent* shared)
    : supports_(std::move(supports)), shared_(shared) {
  if (shared == nullptr) factor_.emplace(supports_->pattern());
}

Equilibrium::Equilibrium(std::shared_ptr<const Supports> supports, const Axes& lines)
    : supports_(std::move(supports)) {
  std::vector<bool> is_free(supports_->domain().dof_count());
  for (int dof = 0; dof < is_free.size(); ++dof) is_free[dof] = supports_->unknown_of(dof) >= 0;
  multigrid_.emplace(lines, std::move(is_free));
}

void Equilibrium::solve_tangent(std::span<double> values) const {
  factor_ ? factor_->solve(values) : shared_->solve(*supports_, values);
}

void Equilibrium::solve(const Instant& instant, const Load& load, State& state, double tolerance) {
  state.displacement.resize(instant.domain().dof_count());
  State reached = state;
  if (iterate(instant, load, state, tolerance)) return;

  // The start is an equilibrium under its own forces, so the load can go from those to the wanted ones in
  // parts.
  assembly_.evaluate(instant, reached);
  std::vector<double> start_force = assembly_.force();
  add_springs(load.springs, 1, reached.displacement, start_force);
  const std::vector<double> start_displacement = reached.displacement;
  double done = 0;
  for (double part = 0.5; part >= smallest_part && !instant.is_linear();) {
    const double fraction = std::min(1.0, done + part);
    state = reached;
    if (iterate(instant,
                {blend(start_displacement, load.displacement, fraction),
                 blend(start_force, load.force, fraction), load.springs},
                state, fraction < 1 ? std::max(tolerance, 1e-4) : tolerance)) {
      if (fraction == 1) return;
      reached = state;
      done = fraction;
      part *= 1.5;
    } else {
      part = (fraction - done) / 2;
    }
  }
  state = reached;
  throw ConvergenceError(
      "no equilibrium was found beyond {:.0f}% of a load step (relative residual {:.1e}); the body may be "
      "free to move, or buckle or turn inside out at this load; check the supports and that displacements "
      "are in mm, or try a smaller load",
      100 * done, residual_);
}

void Equilibrium::balance(std::span<double> force, std::span<double> displacement) const {
  const Domain& domain = supports_->domain();
  const std::size_t dofs = domain.dof_count();
  std::vector<double> values;
  values.reserve(force.size());
  std::vector<double> unbalanced(dofs);
  for (std::size_t first = 0; first < force.size(); first += dofs) {
    std::ranges::transform(force.subspan(first, dofs), unbalanced.begin(), std::negate<>());
    if (!is_zero(displacement.subspan(first, dofs)))
      assembly_.add_product(domain, supports_->held_cells(), -1, displacement.subspan(first), unbalanced);
    const std::vector<double> reduced = supports_->reduce(unbalanced);
    values.insert(values.end(), reduced.begin(), reduced.end());
  }
  if (!is_zero(values)) solve_tangent(values);
  for (std::size_t first = 0; first < force.size(); first += dofs) {
    supports_->expand(std::span(values).subspan(first / dofs * supports_->unknown_count()),
                      displacement.subspan(first, dofs));
    assembly_.add_product(domain, supports_->held_cells(), 1, displacement.subspan(first),
                          force.subspan(first));
  }
}

bool Equilibrium::iterate(const Instant& instant, const Load& load, State& state, double tolerance) {
  const Domain& domain = instant.domain();
  std::vector<double> step(domain.dof_count());
  bool is_at_rest = false;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    assembly_.evaluate(instant, state);
    std::vector<double> unbalanced(domain.dof_count());
    for (int dof = 0; dof < domain.dof_count(); ++dof) {
      unbalanced[dof] = (load.force.empty() ? 0 : load.force[dof]) - assembly_.force()[dof];
      const double wanted = load.displacement.empty() ? 0 : load.displacement[dof];
      step[dof] = iteration == 0 && supports_->unknown_of(dof) < 0 ? wanted - state.displacement[dof] : 0;
    }
    add_springs(load.springs, -1, state.displacement, unbalanced);
    if (iteration == 0) {
      assembly_.add_product(domain, supports_->held_cells(), -1, step, unbalanced);
      add_springs(load.springs, -1, step, unbalanced);
    }
    std::vector<double> residual = supports_->reduce(unbalanced);
    residual_ = norm(residual) / std::max(assembly_.force_scale(), 1e-300);
    if (!std::isfinite(assembly_.force_scale())) return false;
    if (iteration > 0 && (residual_ <= tolerance || is_at_rest) &&
        assembly_.largest_volume_error() <= tolerance) {
      assembly_.advance(domain, {}, state);
      return true;
    }
    const double reduction = std::clamp(0.3 * tolerance / residual_,
                                        instant.is_linear() ? linear_reduction : newton_reduction, 0.1);
    if (!find_step(residual, reduction, iteration == 0 || !instant.is_linear(), load.springs)) return false;
    supports_->expand(residual, step);
    assembly_.advance(domain, step, state);
    // A body that returns to rest has no forces for its residual to be small against.
    is_at_rest = norm(state.displacement) < 1e-12 * std::pow(domain.cell_size(0), 1.0 / domain.dimension());
  }
  return false;
}

bool Equilibrium::find_step(std::span<double> values, double reduction, bool is_new,
                            std::span<const double> springs) {
  // An indefinite tangent is shifted until the step goes downhill.
  return std::ranges::any_of(std::array{0.0, 1e-6, 1e-4, 1e-2}, [&](double shift) {
    if (shared_ == nullptr && (is_new || shift > 0) && !prepare(shift, springs)) return false;
    if (multigrid_) return multigrid_->solve(values, reduction);
    solve_tangent(values);
    return true;
  });
}

bool Equilibrium::prepare(double shift, std::span<const double> springs) {
  const std::size_t dofs = supports_->domain().dofs_per_cell();
  const std::size_t size = dofs + (supports_->tied_dof() >= 0 ? 1 : 0);
  const auto fill = [&](int cell, std::span<double> matrix) {
    const Assembly::Tangent tangent = assembly_.tangent(cell);
    if (size > dofs) std::ranges::fill(matrix, 0.0);
    for (std::size_t i = 0; i < dofs; ++i) {
#pragma omp simd
      for (std::size_t j = 0; j < dofs; ++j)
        matrix[i * size + j] = tangent.factor * tangent.values[i * dofs + j];
      matrix[i * size + i] += shift * std::abs(matrix[i * size + i]);
    }
    for (std::size_t k = 0; !springs.empty() && k < matrix.size(); ++k)
      matrix[k] += springs[cell * matrix.size() + k];
  };
  return multigrid_ ? multigrid_->prepare(fill) : factor_->factorize(fill, true);
}

void Equilibrium::add_springs(std::span<const double> springs, double factor,
                              std::span<const double> displacement, std::span<double> result) const {
  const Domain& domain = supports_->domain();
  std::vector<int> dofs;
  for (int cell = 0; !springs.empty() && cell < domain.cell_count(); ++cell) {
    dofs.assign(domain.dofs(cell).begin(), domain.dofs(cell).end());
    if (supports_->tied_dof() >= 0) dofs.push_back(supports_->tied_dof());
    const double* matrix = &springs[cell * dofs.size() * dofs.size()];
    for (const int row : dofs) {
      double sum = 0;
      for (const int column : dofs) sum += *matrix++ * displacement[column];
      result[row] += factor * sum;
    }
  }
}

}  // namespace palpate::fem
