#pragma once

#include <memory>
#include <span>
#include <vector>

#include "palpate/fem/equilibrium.h"
#include "palpate/inverse/sampling.h"

namespace palpate::inverse {

/// Many solves of one linear body, which differ in their probe and their springs. They take the steps of
/// conjugate gradients together, under one factorisation that has no springs and may be of an earlier
/// material.
class JointSolves {
 public:
  struct Case {
    fem::Equilibrium& equilibrium;
    /// The start, and then the solution. Held dofs stay at zero.
    fem::State& state;
    /// At each dof, in N.
    std::vector<double> force;
    const Sampling& sampling;
    /// To the ground, in N/mm, for each of the sampling's values; or none.
    std::span<const double> springs;
  };

  /// The supports must suit a fem::SharedTangent.
  explicit JointSolves(std::vector<std::shared_ptr<const fem::Supports>> supports)
      : tangent_(std::move(supports)) {}

  /// The next solve factorises again, and is more exact.
  void renew() { is_current_ = false; }
  /// Throws ConvergenceError.
  void solve(const fem::Instant& instant, std::span<const Case> cases);

 private:
  fem::SharedTangent tangent_;
  bool is_current_ = false;
};

}  // namespace palpate::inverse
