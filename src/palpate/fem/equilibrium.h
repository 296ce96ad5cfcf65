#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "palpate/fem/assembly.h"
#include "palpate/fem/shared_tangent.h"
#include "palpate/sparse/factor.h"
#include "palpate/sparse/multigrid.h"

namespace palpate::fem {

/// What is done to a body. An empty list is zero.
struct Load {
  /// At each dof, in mm; only the held dofs are read.
  std::span<const double> displacement;
  /// At each dof, in N.
  std::span<const double> force;
  /// Linear springs to the ground, in N/mm: for each cell a square matrix on its dofs and then, if there is
  /// one, the tied dof.
  std::span<const double> springs;
};

/// Finds the state in which a body's forces balance a load, by Newton's method, and keeps its tangent.
class Equilibrium {
 public:
  /// With a `shared` tangent, which must be up to date at each solve, it factorises nothing itself.
  explicit Equilibrium(std::shared_ptr<const Supports> supports, const SharedTangent* shared = nullptr);
  /// Takes its steps by multigrid, and so cannot `balance`. The mesh must be `box_mesh(lines)` in 3-D, with
  /// no tied dofs or grips.
  Equilibrium(std::shared_ptr<const Supports> supports, const Axes& lines);

  /// Starts from `state`. A change that is too large for one step is taken in parts; if even those fail, it
  /// throws ConvergenceError. `tolerance` is on the residual, against the cells' forces.
  void solve(const Instant& instant, const Load& load, State& state, double tolerance = 1e-8);

  /// Takes a state that was found by other means. It has no tangent for `balance`.
  void adopt(const Instant& instant, const State& state) { assembly_.evaluate(instant, state); }

  /// The linear response about that state. On entry `force` is out of balance, and `displacement` moves only
  /// held dofs. On return the others have moved to restore the balance, and `force` holds the reactions at
  /// the held dofs. Several cases may follow one another in both lists.
  void balance(std::span<double> force, std::span<double> displacement) const;

  const Supports& supports() const { return *supports_; }
  /// Of the state that was found.
  const Assembly& assembly() const { return assembly_; }

 private:
  bool iterate(const Instant& instant, const Load& load, State& state, double tolerance);
  /// Replaces a residual by Newton's step, which need only cut it by `reduction`. Returns false if it fails.
  bool find_step(std::span<double> values, double reduction, bool is_new, std::span<const double> springs);
  /// Gives the solver the tangent, with its diagonal raised by the fraction `shift`.
  bool prepare(double shift, std::span<const double> springs);
  void solve_tangent(std::span<double> values) const;
  /// result += factor x springs x displacement.
  void add_springs(std::span<const double> springs, double factor, std::span<const double> displacement,
                   std::span<double> result) const;

  std::shared_ptr<const Supports> supports_;
  Assembly assembly_;
  /// Of the tangent on the unknowns, at the last Newton iterate.
  std::optional<sparse::Factor> factor_;
  std::optional<sparse::Multigrid> multigrid_;
  const SharedTangent* shared_ = nullptr;
  double residual_ = 0;
};

}  // namespace palpate::fem
