#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "palpate/fem/equilibrium.h"
#include "palpate/inverse/history.h"
#include "palpate/inverse/unknowns.h"

namespace palpate::inverse {

/// What a model predicts for a problem's observations, and the products with J, the derivative of that by the
/// unknowns.
class Forward {
 public:
  /// The arguments must outlive it.
  Forward(const Problem& problem, const Unknowns& unknowns);

  /// Starts from the states that were last accepted. Throws ConvergenceError.
  void solve(std::span<const double> values);
  /// Keeps the states of the last solve, and prepares the products about them.
  void accept();

  const Problem& problem() const { return problem_; }
  const Unknowns& unknowns() const { return unknowns_; }
  const std::vector<double>& prediction() const { return prediction_; }
  const fem::Materials& materials() const { return materials_; }
  const fem::State& state(std::size_t step) const { return steps_[step].state; }
  const fem::Equilibrium& equilibrium(std::size_t step) const { return steps_[step].equilibrium; }
  const fem::Assembly& assembly(std::size_t step) const { return equilibrium(step).assembly(); }
  fem::Instant instant(std::size_t step) const;
  bool has_memory() const { return unknowns_.material().prony_terms() > 0; }

  /// [variable, dof]: the derivative of a cell's forces by its unknowns, at fixed displacements now and
  /// before.
  const double* sensitivity(std::size_t step, int cell) const {
    return &steps_[step].sensitivity[cell * sensitivity_size_];
  }
  /// The factor on a cell's tangent that stands in for its history, if the steps deform it in proportion.
  double secant_ratio(std::size_t step, int cell) const {
    return has_memory() ? steps_[step].secant_ratios[cell] : 1;
  }

  /// J v, for one solve a step.
  std::vector<double> apply(std::span<const double> direction) const;
  /// Jᵀ w, for one adjoint solve a step.
  std::vector<double> apply_transposed(std::span<const double> weights) const;

  /// Adds one step's part of Jᵀ w, from its adjoint field and that field's reactions.
  void add_gradient(std::size_t step, std::span<const double> adjoint, std::span<const double> reactions,
                    std::span<double> gradient) const;

 private:
  struct Solution {
    fem::Equilibrium equilibrium;
    fem::State accepted;
    fem::State state;
    std::vector<double> sensitivity;
    History history;
    std::vector<double> secant_ratios;
  };

  using StepFields =
      std::function<void(std::size_t step, std::span<double> force, std::span<double> displacement)>;

  /// Calls `work(first, end)` for each run of steps that depend on one another or share a tangent, in
  /// parallel.
  void for_chains(const std::function<void(std::size_t, std::size_t)>& work) const;
  /// Calls Equilibrium::balance between `before` and `after`, for each step of a chain: in order if the body
  /// has memory, and else in one pass through the factor.
  void respond(std::size_t first, std::size_t end, bool backwards, const StepFields& before,
               const StepFields& after) const;
  /// What a change of the material's unknowns adds to a step's forces, at fixed displacements.
  void add_force(std::size_t index, std::span<const double> direction, std::span<double> force) const;
  void find_sensitivity(std::size_t index);
  void find_sensitivity_through_time(std::size_t first, std::size_t end, int cell);
  std::vector<double> moved_dofs(const Step& step, std::span<const double> values) const;
  void observe(const Step& step, std::span<const double> displacement, std::span<const double> force,
               std::span<double> observations) const;

  const Problem& problem_;
  const Unknowns& unknowns_;
  std::size_t sensitivity_size_;
  fem::Materials materials_;
  /// For a linear body under several loads.
  std::unique_ptr<fem::SharedTangent> shared_tangent_;
  std::vector<Solution> steps_;
  /// The first step of each chain, then the number of steps.
  std::vector<std::size_t> chain_starts_;
  std::vector<double> prediction_;
};

}  // namespace palpate::inverse
