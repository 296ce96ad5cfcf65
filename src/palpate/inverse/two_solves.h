#pragma once

#include <optional>
#include <span>
#include <vector>

#include "palpate/inverse/joint_solves.h"
#include "palpate/inverse/misfit.h"

namespace palpate::inverse {

/// The two solves of the autoprogressive method, at every step of a problem. In the force solve the probe
/// or the grips carry their loads and the body is otherwise free, which gives stresses in equilibrium. In the
/// displacement solve springs also tie the body to the measurements, which gives compatible strains.
/// A material with memory starts both from the force solve's past.
class TwoSolves {
 public:
  /// One solve of one step.
  struct Solve {
    fem::Equilibrium equilibrium;
    fem::State state;
    fem::State accepted;
  };

  /// A control that is moved by a force. The others stay where Step::motion has them.
  struct Handle {
    std::size_t control;
    std::size_t gauge;
    /// One of those that it moves.
    int dof;
  };

  /// The problem must outlive it.
  explicit TwoSolves(const Problem& problem);

  /// Makes each spring β times its measurement's weight, with the β at which a cell's springs are together
  /// `firmness` times as stiff as a typical cell of these materials.
  void tie(const Misfit& misfit, const fem::Materials& materials, double firmness);
  /// The firmness at which an error of this share in each cell's stress costs as much as the noise.
  double firmness_for(const Misfit& misfit, double stress_error) const;
  /// `loads` has the force on each of the problem's controls, in N. Throws ConvergenceError.
  void solve(fem::Materials materials, std::span<const double> loads);
  /// Later solves start from the present states.
  void accept();

  const Problem& problem() const { return problem_; }
  /// Whether a step continues the past of the one before it.
  bool remembers(std::size_t step) const;
  fem::Instant instant(std::size_t step) const;
  const std::vector<Handle>& handles(std::size_t step) const { return steps_[step].handles; }
  const fem::Materials& materials() const { return materials_; }
  const Solve& by_force(std::size_t step) const { return steps_[step].by_force; }
  const Solve& by_displacement(std::size_t step) const { return steps_[step].by_displacement; }
  /// Of each step, at the dofs.
  std::vector<std::span<const double>> force_displacements() const;
  /// β, in N mm: the energy that stands for one unit of cost.
  double energy_unit(std::size_t step) const { return steps_[step].energy_unit; }
  /// Of the problem's observations, by each solve.
  const std::vector<double>& force_prediction() const { return force_prediction_; }
  const std::vector<double>& tied_prediction() const { return tied_prediction_; }

  /// Σ ½ ∫ (difference of the solves' stresses) : (difference of their strains) / β over the steps.
  double stress_mismatch() const;

 private:
  struct Pair {
    Solve by_force;
    Solve by_displacement;
    std::vector<Handle> handles;
    double energy_unit = 1;
    /// For each measured value, then as Load::springs unless the solves are joint; and their forces on the
    /// body at rest.
    std::vector<double> springs;
    std::vector<double> cell_springs;
    std::vector<double> pull;
    /// At each dof, in N.
    std::vector<double> load;
  };
  void apply_loads(std::size_t index, std::span<const double> loads);
  bool is_joint(const fem::Materials& materials) const;
  void solve_jointly();
  void solve_in_order();
  void solve_one(std::size_t index, bool tied);
  std::vector<double> force_on(std::size_t index, bool tied) const;
  void predict(std::size_t index, bool tied);

  const Problem& problem_;
  fem::Materials materials_;
  std::vector<Pair> steps_;
  /// For a 3-D box, where a factorisation for each solve would take too long.
  std::optional<JointSolves> joint_;
  std::vector<double> force_prediction_;
  std::vector<double> tied_prediction_;
};

/// Whether a step's loads are all known.
bool is_load_known(const Step& step);

/// The measured force on each of the problem's controls: NaN where a reading is missing, and zero without a
/// gauge.
std::vector<double> measured_loads(const Problem& problem);

}  // namespace palpate::inverse
