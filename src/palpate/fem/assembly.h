#pragma once

#include <span>
#include <vector>

#include "palpate/fem/element.h"
#include "palpate/sparse/dense.h"

namespace palpate::fem {

/// A deformed body. Empty lists mean the body at rest.
struct State {
  /// At each dof, in mm.
  std::vector<double> displacement;
  /// Of each cell (ElementInput::pressure).
  std::vector<double> pressure;
  /// The materials' internal variables, cell after cell.
  std::vector<double> internal;
};

/// A body with its materials and its past: all that its forces depend on besides the present state.
class Instant {
 public:
  /// The arguments must outlive it. `old_internal` is State::internal at the last step.
  Instant(const Domain& domain, const Materials& materials, std::span<const double> old_internal = {},
          double time_step = 0);

  const Domain& domain() const { return domain_; }
  const Materials& materials() const { return materials_; }
  /// Internal variables of one cell.
  std::size_t state_size() const { return state_size_; }
  std::span<const double> old_state(int cell) const;
  double time_step() const { return time_step_; }
  /// Whether the tangent is the same in every state.
  bool is_linear() const { return is_linear_; }
  /// Whether every cell's force is its stiffness factor times a matrix that depends on its shape and its kind
  /// of material alone.
  bool is_proportional() const { return is_proportional_; }

  ElementSummary evaluate(int cell, const State& state, const ElementOutput& output) const;

 private:
  const Domain& domain_;
  const Materials& materials_;
  std::span<const double> old_internal_;
  double time_step_;
  std::size_t state_size_ = 0;
  std::vector<double> penalties_;
  bool is_linear_;
  bool is_proportional_;
};

/// The forces and tangents of all cells in one state.
class Assembly {
 public:
  void evaluate(const Instant& instant, const State& state);

  /// At each dof, in N: the load or reaction that holds this state.
  const std::vector<double>& force() const { return force_; }
  std::span<const double> cell_force(int cell) const {
    return std::span(cell_forces_).subspan(cell * dofs_, dofs_);
  }
  /// The root of the sum of the cells' squared forces, which a residual is small against.
  double force_scale() const { return force_scale_; }
  const ElementSummary& summary(int cell) const { return summaries_[cell]; }
  double largest_volume_error() const;

  /// A cell's tangent is `factor` times `values`.
  struct Tangent {
    const double* values;
    double factor;
  };
  Tangent tangent(int cell) const {
    return {&tangents_[tangent_of_cell_[cell] * dofs_ * dofs_], factors_[cell]};
  }

  /// result += factor K x, over the given cells.
  void add_product(const Domain& domain, std::span<const int> cells, double factor, std::span<const double> x,
                   std::span<double> result) const;

  /// Moves the evaluated state by `step`, and its pressures and internal variables with it.
  void advance(const Domain& domain, std::span<const double> step, State& state) const;

 private:
  void evaluate_proportional(const Instant& instant, const State& state);
  void evaluate_each(const Instant& instant, const State& state);
  std::span<double> room_for_tangents(std::size_t count);

  std::size_t dofs_ = 0;
  std::vector<double> force_;
  std::vector<double> cell_forces_;
  double force_scale_ = 0;
  std::vector<ElementSummary> summaries_;
  sparse::Buffer tangents_;
  std::size_t tangent_room_ = 0;
  std::vector<int> tangent_of_cell_;
  std::vector<double> factors_;
  std::vector<double> pressure_gradients_;
  std::vector<double> internal_;
};

}  // namespace palpate::fem
