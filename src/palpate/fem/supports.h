#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "palpate/fem/domain.h"
#include "palpate/sparse/pattern.h"

namespace palpate::fem {

/// A domain with some dofs held, and the unknowns that remain.
class Supports {
 public:
  /// The `tied` dofs move as one, as under a rigid probe that is given its force. They may act on every cell
  /// through Load::springs. Each of the `grips` moves as one too, but acts only on its own cells.
  Supports(std::shared_ptr<const Domain> domain, std::span<const int> held, std::span<const int> tied = {},
           std::span<const std::vector<int>> grips = {});

  const Domain& domain() const { return *domain_; }
  const std::shared_ptr<const Domain>& shared_domain() const { return domain_; }
  /// Found when it is first asked for, since only a factorisation needs it.
  const std::shared_ptr<const sparse::Pattern>& pattern() const;
  int unknown_count() const { return static_cast<int>(positions_.size()); }
  /// -1 for a held dof.
  int unknown_of(int dof) const { return unknown_of_dof_[dof]; }
  /// One of the tied dofs, or -1.
  int tied_dof() const { return tied_dof_; }
  /// The cells that have a held dof.
  const std::vector<int>& held_cells() const { return held_cells_; }

  /// Sums forces at the dofs into forces on the unknowns.
  std::vector<double> reduce(std::span<const double> at_dofs) const;
  /// Copies the unknowns to their dofs, and leaves the held dofs as they are.
  void expand(std::span<const double> unknowns, std::span<double> at_dofs) const;

 private:
  std::shared_ptr<const Domain> domain_;
  std::vector<int> unknown_of_dof_;
  int tied_dof_;
  std::vector<int> held_cells_;
  std::vector<sparse::Position> positions_;
  mutable std::once_flag has_pattern_;
  mutable std::shared_ptr<const sparse::Pattern> pattern_;
};

}  // namespace palpate::fem
