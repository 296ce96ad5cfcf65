#pragma once

#include <array>
#include <vector>

#include "palpate/sparse/stencil.h"

namespace palpate::sparse {

/// Increasing coordinates along each axis of a grid.
using GridLines = std::array<std::vector<double>, 3>;

Grid grid_of(const GridLines& lines);

/// A grid with every other line of a finer one, and P, the linear interpolation from it to the finer one.
class Coarsening {
 public:
  explicit Coarsening(const GridLines& fine);

  const GridLines& lines() const { return lines_; }
  /// The first fine cell of a coarse cell along an axis; or of the cell after the last.
  int first_fine(int axis, int cell) const { return axes_[axis].kept[cell]; }

  /// coarse += Pᵀ fine P, for a fine cell and the coarse cell that holds it.
  void add_matrix(GridIndex fine_cell, const CellMatrix& fine, CellMatrix& coarse) const;
  /// fine += P coarse.
  void interpolate(const Grid::Field& coarse, Grid::Field& fine) const;
  /// coarse = Pᵀ fine.
  void gather(const Grid::Field& fine, Grid::Field& coarse) const;

 private:
  struct Axis {
    /// For each coarse line, the fine one that it is.
    std::vector<int> kept;
    /// For each fine line: its coarse cell, and how far through that it lies.
    std::vector<int> cell;
    std::vector<float> fraction;

    /// Of a coarse line in a fine one.
    float weight(int coarse, int fine) const {
      return coarse == cell[fine] ? 1 - fraction[fine] : coarse == cell[fine] + 1 ? fraction[fine] : 0;
    }
  };

  std::array<Axis, 3> axes_;
  GridLines lines_;
  Grid fine_;
  Grid coarse_;
};

}  // namespace palpate::sparse
