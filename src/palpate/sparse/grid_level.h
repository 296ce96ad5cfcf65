#pragma once

#include <functional>

#include "palpate/sparse/coarsening.h"

namespace palpate::sparse {

double dot(const Grid::Field& a, const Grid::Field& b);

/// One grid of a multigrid cycle: its matrix A, and the smoothing of A solution = right-hand side.
class GridLevel {
 public:
  using Fill = std::function<void(GridIndex cell, CellMatrix& matrix)>;

  explicit GridLevel(const GridLines& lines);

  const Grid& grid() const { return grid_; }
  const Coarsening& coarsening() const { return coarsening_; }

  /// Sets A from its cells, and returns the cells of Pᵀ A P on the next coarser grid. An unknown whose row is
  /// zero takes no part.
  std::vector<CellMatrix> assemble(const Fill& fill);

  /// y -= A x.
  void subtract_product(const Grid::Field& x, Grid::Field& y) const;

  /// Starts `solution` from zero, given the right-hand side in `residual`, and keeps that up to date.
  void smooth_before();
  /// Adds a correction from the coarser grid and smooths again, which leaves `residual` behind.
  void smooth_after(const Grid::Field& correction);

  Grid::Field residual;
  Grid::Field solution;

 private:
  /// If it `has_stepped`, the solution holds `step_` and the residual does not yet. It ends in that state.
  void smooth(bool has_stepped);

  Grid grid_;
  Coarsening coarsening_;
  Stencil matrix_;
  /// One over the sum of each row's magnitudes, so that its product with A has no eigenvalue above 1.
  Grid::Field inverse_diagonal_;
  Grid::Field step_;
  Grid::Field next_step_;
};

}  // namespace palpate::sparse
