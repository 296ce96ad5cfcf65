#include "palpate/sparse/coarsening.h"

#include <algorithm>

#include "palpate/core/parallel.h"
#include "palpate/core/vectorize.h"

namespace palpate::sparse {
namespace {

/// [fine corner][coarse corner].
using CornerWeights = std::array<std::array<float, 8>, 8>;

PALPATE_VECTORIZED void add_projected(const CornerWeights& weights, const CellMatrix& fine,
                                      CellMatrix& coarse) {
  // to += Pᵀ from.
  const auto add_rows = [&](const CellMatrix& from, CellMatrix& to) {
    for (int a = 0; a < 8; ++a) {
      for (int b = 0; b < 8; ++b) {
        const float weight = weights[a][b];
        for (int row = 0; weight != 0 && row < 3; ++row) {
#pragma omp simd simdlen(8)
          for (int k = 0; k < cell_unknowns; ++k) to[3 * b + row][k] += weight * from[3 * a + row][k];
        }
      }
    }
  };
  CellMatrix half{};
  add_rows(fine, half);
  CellMatrix turned;
  for (int i = 0; i < cell_unknowns; ++i) {
#pragma GCC unroll 24
    for (int j = 0; j < cell_unknowns; ++j) turned[i][j] = half[j][i];
  }
  add_rows(turned, coarse);
}

/// With one cell between two held faces, the coarse unknowns on them would not be independent.
constexpr int fewest_cells = 2;

std::vector<int> kept_lines(int cells) {
  std::vector<int> kept;
  for (int line = 0; line<cells; line += cells> fewest_cells ? 2 : 1) kept.push_back(line);
  kept.push_back(cells);
  return kept;
}

GridLines coarser(const GridLines& fine) {
  GridLines lines;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int line : kept_lines(static_cast<int>(fine[axis].size()) - 1))
      lines[axis].push_back(fine[axis][line]);
  }
  return lines;
}

}  // namespace

Grid grid_of(const GridLines& lines) {
  const auto count = [&](int axis) { return static_cast<int>(lines[axis].size()); };
  return Grid({count(0), count(1), count(2)});
}

Coarsening::Coarsening(const GridLines& fine)
    : lines_(coarser(fine)), fine_(grid_of(fine)), coarse_(grid_of(lines_)) {
  for (int index = 0; index < 3; ++index) {
    Axis& axis = axes_[index];
    const std::vector<double>& coarse = lines_[index];
    axis.kept = kept_lines(fine_.cells(index));
    for (int line = 0, cell = 0; line < fine_.nodes(index); ++line) {
      if (line == axis.kept[cell + 1] && cell + 1 < coarse_.cells(index)) ++cell;
      axis.cell.push_back(cell);
      axis.fraction.push_back((fine[index][line] - coarse[cell]) / (coarse[cell + 1] - coarse[cell]));
    }
  }
}

void Coarsening::add_matrix(GridIndex fine_cell, const CellMatrix& fine, CellMatrix& coarse) const {
  std::array<std::array<std::array<float, 2>, 2>, 3> along;
  for (int axis = 0; axis < 3; ++axis) {
    const int line = fine_cell[axis];
    for (int k = 0; k < 4; ++k)
      along[axis][k / 2][k % 2] = axes_[axis].weight(axes_[axis].cell[line] + k % 2, line + k / 2);
  }
  CornerWeights weights;
#pragma GCC unroll 64
  for (int k = 0; k < 64; ++k) {
    const GridIndex &a = cell_corners[k / 8], &b = cell_corners[k % 8];
    weights[k / 8][k % 8] = along[0][a[0]][b[0]] * along[1][a[1]][b[1]] * along[2][a[2]][b[2]];
  }
  add_projected(weights, fine, coarse);
}

void Coarsening::interpolate(const Grid::Field& coarse, Grid::Field& fine) const {
  parallel_for(3 * fine_.nodes(2), [&](int task) {
    const auto& [x, y, z] = axes_;
    const int component = task % 3;
    const int k = task / 3;
    std::vector<float> row(coarse_.nodes(0));
    for (int j = 0; j < fine_.nodes(1); ++j) {
      std::ranges::fill(row, 0.0F);
      for (int corner = 0; corner < 4; ++corner) {
        const GridIndex at = {0, y.cell[j] + corner % 2, z.cell[k] + corner / 2};
        const float weight = y.weight(at[1], j) * z.weight(at[2], k);
        const float* source = &coarse[coarse_.place(coarse_.node(at), component)];
        for (std::size_t i = 0; weight != 0 && i < row.size(); ++i) row[i] += weight * source[i];
      }
      float* target = &fine[fine_.place(fine_.node({0, j, k}), component)];
      for (int i = 0; i < fine_.nodes(0); ++i)
        target[i] += row[x.cell[i]] + x.fraction[i] * (row[x.cell[i] + 1] - row[x.cell[i]]);
    }
  });
}

void Coarsening::gather(const Grid::Field& fine, Grid::Field& coarse) const {
  // The fine lines that a coarse one can reach.
  const auto around = [](const Axis& axis, int line) {
    return std::pair(std::max(axis.kept[line] - 1, 0), std::min(axis.kept[line] + 1, axis.kept.back()));
  };
  parallel_for(3 * coarse_.nodes(2), [&](int task) {
    const auto& [x, y, z] = axes_;
    const int component = task % 3;
    const int layer = task / 3;
    std::vector<float> row(fine_.nodes(0));
    for (int line = 0; line < coarse_.nodes(1); ++line) {
      std::ranges::fill(row, 0.0F);
      for (int k = around(z, layer).first; k <= around(z, layer).second; ++k) {
        for (int j = around(y, line).first; j <= around(y, line).second; ++j) {
          const float weight = y.weight(line, j) * z.weight(layer, k);
          const float* source = &fine[fine_.place(fine_.node({0, j, k}), component)];
#pragma omp simd
          for (std::size_t i = 0; i < row.size(); ++i) row[i] += weight * source[i];
        }
      }
      float* target = &coarse[coarse_.place(coarse_.node({0, line, layer}), component)];
      std::fill_n(target, coarse_.nodes(0), 0.0F);
      for (int i = 0; i < fine_.nodes(0); ++i) {
        target[x.cell[i]] += (1 - x.fraction[i]) * row[i];
        target[x.cell[i] + 1] += x.fraction[i] * row[i];
      }
    }
  });
}

}  // namespace palpate::sparse
