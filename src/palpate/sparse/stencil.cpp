#include "palpate/sparse/stencil.h"

#include <algorithm>
#include <cmath>

#include "palpate/core/parallel.h"
#include "palpate/core/vectorize.h"

namespace palpate::sparse {
namespace {

constexpr int stored_neighbours = 14;
constexpr int stored_components = 9 * stored_neighbours;
constexpr int lanes = 16;
/// A run's part of the result stays in the first-level cache while the neighbours pass over it.
constexpr int run_nodes = 64 * lanes;

/// From -13 to 13, in the order of the nodes.
constexpr int neighbour(const GridIndex& from, const GridIndex& to) {
  return to[0] - from[0] + 3 * (to[1] - from[1]) + 9 * (to[2] - from[2]);
}

GridIndex step_to(int neighbour) {
  const int index = neighbour + 13;
  return {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
}

/// y_i -= a_ij x_j at `count` nodes.
[[gnu::always_inline]] inline void subtract_blocks(int count, std::ptrdiff_t stride, const float* a,
                                                   bool transposed, const float* x, float* y) {
  const std::ptrdiff_t row = transposed ? stride : 3 * stride;
  const std::ptrdiff_t column = transposed ? 3 * stride : stride;
#pragma omp simd simdlen(lanes)
  for (int n = 0; n < count; ++n) {
    const float x0 = x[n], x1 = x[n + stride], x2 = x[n + 2 * stride];
    y[n] -= a[n] * x0 + a[n + column] * x1 + a[n + 2 * column] * x2;
    y[n + stride] -= a[n + row] * x0 + a[n + row + column] * x1 + a[n + row + 2 * column] * x2;
    y[n + 2 * stride] -=
        a[n + 2 * row] * x0 + a[n + 2 * row + column] * x1 + a[n + 2 * row + 2 * column] * x2;
  }
}

PALPATE_VECTORIZED void subtract_run(const Grid& grid, int count, const float* a, const float* x, float* y) {
  const std::ptrdiff_t stride = grid.stride();
  subtract_blocks(count, stride, a, false, x, y);
  for (int index = 1; index < stored_neighbours; ++index) {
    const int shift = grid.node(step_to(index));
    a += 9 * stride;
    subtract_blocks(count, stride, a, false, x + shift, y);
    subtract_blocks(count, stride, a - shift, true, x - shift, y);
  }
}

}  // namespace

Grid::Grid(GridIndex nodes)
    : nodes_(nodes),
      margin_((node({1, 1, 1}) / lanes + 2) * lanes),
      // An odd number of cache lines, so that the components fall into different sets of the cache.
      stride_((((margin_ + node_count()) / lanes + 1) | 1) * lanes) {}

void Grid::for_runs(const std::function<void(int, int)>& work) const {
  parallel_chunks(node_count(), run_nodes, work);
}

Stencil::Stencil(const Grid& grid) : grid_(grid), storage_(allocate(grid.place(0, stored_components) / 2)) {}

void Stencil::clear() {
  parallel_chunks(grid_.place(0, stored_components), 1 << 19, [&](std::size_t begin, std::size_t end) {
    std::fill(values() + begin, values() + end, 0.0F);
  });
}

void Stencil::add(GridIndex cell, const CellMatrix& matrix) {
  const std::ptrdiff_t stride = grid_.stride();
  for (int from = 0; from < 8; ++from) {
    float* own = values() + grid_.place(grid_.node(cell, from), 0);
#pragma GCC unroll 8
    for (int to = 0; to < 8; ++to) {
      const int index = neighbour(cell_corners[from], cell_corners[to]);
      if (index < 0) continue;
#pragma GCC unroll 9
      for (int k = 0; k < 9; ++k) own[(9 * index + k) * stride] += matrix[3 * from + k / 3][3 * to + k % 3];
    }
  }
}

Grid::Field Stencil::absolute_row_sums() const {
  Grid::Field sums = grid_.field();
  grid_.for_runs([&](int begin, int end) {
    const auto add = [&](int row, int first_node, int component) {
      const float* entries = values() + grid_.place(first_node, component);
      float* sum = &sums[grid_.place(begin, row)];
#pragma omp simd
      for (int i = 0; i < end - begin; ++i) sum[i] += std::abs(entries[i]);
    };
    for (int component = 0; component < stored_components; ++component) {
      add(component % 9 / 3, begin, component);
      if (component >= 9) add(component % 3, begin - grid_.node(step_to(component / 9)), component);
    }
  });
  return sums;
}

void Stencil::subtract_product(int begin, int end, const Grid::Field& x, Grid::Field& y) const {
  const std::ptrdiff_t first = grid_.place(begin, 0);
  subtract_run(grid_, end - begin, values() + first, &x[first], &y[first]);
}

}  // namespace palpate::sparse
