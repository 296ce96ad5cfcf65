#pragma once

#include <functional>
#include <memory>
#include <span>

#include "palpate/sparse/dense.h"
#include "palpate/sparse/pattern.h"

namespace palpate::sparse {

class Workspace;

/// A multifrontal L D Lᵀ factorisation of a symmetric matrix, with D in dense blocks. Unlike a Cholesky
/// library it takes the saddle-point systems of the inverse problem, and gives the entries of the inverse
/// that intervals need. Results do not depend on the thread count.
class Factor {
 public:
  /// Writes a clique's whole square matrix. Called from many threads.
  using Fill = std::function<void(int clique, std::span<double> matrix)>;
  /// Receives the inverse on a clique's unknowns, zero where it has none. Called from many threads.
  using Visit = std::function<void(int clique, std::span<const double> inverse)>;

  explicit Factor(std::shared_ptr<const Pattern> pattern);

  const Pattern& pattern() const { return *pattern_; }

  /// Returns false if the matrix is singular, or if it should be positive `definite` and is not.
  [[nodiscard]] bool factorize(const Fill& fill, bool definite);

  /// Replaces right-hand sides, one after another in `values`, by their solutions.
  void solve(std::span<double> values) const;

  /// Visits every clique, for about twice the work of factorising (Takahashi's recurrence).
  void visit_inverse(const Visit& visit) const;

 private:
  std::shared_ptr<const Pattern> pattern_;
  /// Each panel holds the inverse of its block of D, above its columns of L.
  Buffer panels_;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace palpate::sparse
