#pragma once

#include <memory>
#include <span>
#include <vector>

#include "palpate/inverse/prior.h"
#include "palpate/inverse/sensitivity_rows.h"

namespace palpate::inverse {

/// R + Aᵀ A, where R is sparse and A holds dense rows, each times the root of its weight.
struct NormalMatrix {
  struct Rows {
    const SensitivityRows& rows;
    std::vector<double> weights;
  };
  std::vector<Rows> blocks;
  /// R is the diagonal plus, for each link, its conductance on the difference of two unknowns.
  std::vector<double> diagonal;
  const Prior& prior;
};

class NormalInverse {
 public:
  virtual ~NormalInverse() = default;
  virtual std::vector<double> solve(std::span<const double> right_side) const = 0;
  /// Of every unknown and link.
  virtual Variances variances() const = 0;
};

/// Factorises a dense matrix with a side of the rows or of the unknowns, whichever is less work. The prior
/// must outlive the result. Throws ConvergenceError.
std::unique_ptr<NormalInverse> invert(const NormalMatrix& matrix);

}  // namespace palpate::inverse
