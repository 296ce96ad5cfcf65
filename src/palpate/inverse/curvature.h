#pragma once

#include <memory>
#include <span>
#include <vector>

#include "palpate/inverse/forward.h"
#include "palpate/inverse/prior.h"

namespace palpate::inverse {

/// The Gauss-Newton Hessian Jᵀ W J + R, or a matrix near it, factorised. Its inverse is the posterior
/// covariance.
class Curvature {
 public:
  virtual ~Curvature() = default;

  /// At the forward model's accepted states, with these weights on its observations.
  virtual void factorize(std::span<const double> weights) = 0;
  virtual std::vector<double> solve(std::span<const double> right_side) const = 0;
  virtual Variances variances() const = 0;
};

/// Never forms J, which is dense. The Hessian is the Schur complement of the sparse system
///
///     [ Hᵀ W H   K   0 ]  displacements
///     [ K        0   G ]  multipliers of equilibrium
///     [ 0        Gᵀ  R ]  material unknowns
///
/// which in 2-D costs some fifteen forward solves to factorise. Of many steps it keeps a few (step_groups.h),
/// and is then only near the Hessian. The arguments must outlive the result.
std::unique_ptr<Curvature> saddle_curvature(const Forward& forward, const Prior& prior);

/// Forms the Hessian from rows of J, which are kept while the stiffness changes little. It suits a 3-D body
/// seen in planes: there the rows are few, and the sparse system would be large.
std::unique_ptr<Curvature> dense_curvature(const Forward& forward, const Prior& prior);
bool suits_dense_curvature(const Forward& forward);

}  // namespace palpate::inverse
