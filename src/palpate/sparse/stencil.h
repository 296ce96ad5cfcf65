#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "palpate/sparse/dense.h"

namespace palpate::sparse {

/// A number along each axis.
using GridIndex = std::array<int, 3>;

/// The corners of a cell, in the order of its matrix, which is VTK's.
inline constexpr std::array<GridIndex, 8> cell_corners = {
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};
inline constexpr int cell_unknowns = 24;
using CellMatrix = std::array<std::array<float, cell_unknowns>, cell_unknowns>;

/// The nodes of a box, with the first axis fastest and three unknowns at each. A field on it holds one
/// component after another, with zeros between them, so that every node has all its neighbours in memory.
class Grid {
 public:
  using Field = std::vector<float>;

  explicit Grid(GridIndex nodes);

  int nodes(int axis) const { return nodes_[axis]; }
  int cells(int axis) const { return nodes_[axis] - 1; }
  int node_count() const { return nodes_[0] * nodes_[1] * nodes_[2]; }
  int cell_count() const { return cells(0) * cells(1) * cells(2); }
  int node(GridIndex at) const { return at[0] + nodes_[0] * (at[1] + nodes_[1] * at[2]); }
  /// The node at a corner of a cell.
  int node(GridIndex cell, int corner) const { return node(cell) + node(cell_corners[corner]); }
  int cell(GridIndex at) const { return at[0] + cells(0) * (at[1] + cells(1) * at[2]); }

  /// From one component to the next.
  std::ptrdiff_t stride() const { return stride_; }
  std::ptrdiff_t place(int node, int component) const { return margin_ + node + component * stride_; }
  Field field() const { return Field(place(0, 3)); }

  /// Calls `work(begin, end)` on runs of nodes, in parallel.
  void for_runs(const std::function<void(int begin, int end)>& work) const;

 private:
  GridIndex nodes_;
  std::ptrdiff_t margin_;
  std::ptrdiff_t stride_;
};

/// A symmetric matrix that couples each node of a grid with its 26 neighbours. Its products are bound by
/// memory, so it is in single precision, and only half of it is stored.
class Stencil {
 public:
  explicit Stencil(const Grid& grid);

  void clear();
  /// Cells that share no node may be added from different threads.
  void add(GridIndex cell, const CellMatrix& matrix);

  Grid::Field absolute_row_sums() const;
  /// y -= A x, at a run of nodes.
  void subtract_product(int begin, int end, const Grid::Field& x, Grid::Field& y) const;

 private:
  float* values() const { return reinterpret_cast<float*>(storage_.get()); }

  Grid grid_;
  /// Laid out as a field whose components are [neighbour, row, column]: the node itself, then the 13
  /// neighbours that follow it.
  Buffer storage_;
};

}  // namespace palpate::sparse
