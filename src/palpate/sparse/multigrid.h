#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace palpate::sparse {

/// Solves a positive definite system on a 3-D grid of cells, with three unknowns at each node, by conjugate
/// gradients with a multigrid cycle. Time and memory grow as the unknowns do, where a factorisation's grow as
/// their square and their power 4/3. It works in single precision, so a caller that needs more than five
/// digits solves again for its residual. Results do not depend on the thread count.
class Multigrid {
 public:
  /// Writes a cell's 24 x 24 matrix. Called from many threads.
  using Fill = std::function<void(int cell, std::span<double> matrix)>;

  /// Nodes and cells are numbered as fem::box_mesh numbers them. `is_free` has an entry for each component at
  /// each node; the free ones, in that order, are the unknowns.
  Multigrid(const std::vector<std::vector<double>>& lines, std::vector<bool> is_free);
  ~Multigrid();
  Multigrid(Multigrid&&) noexcept;
  Multigrid& operator=(Multigrid&&) noexcept;

  /// Returns false if the matrix is seen not to be positive definite.
  [[nodiscard]] bool prepare(const Fill& fill);

  /// Replaces a right-hand side by a solution whose residual is `reduction` of it. Returns false, and changes
  /// nothing, if the matrix turns out not to be definite or the iteration stalls.
  [[nodiscard]] bool solve(std::span<double> values, double reduction);

 private:
  class Hierarchy;
  std::unique_ptr<Hierarchy> hierarchy_;
};

}  // namespace palpate::sparse
