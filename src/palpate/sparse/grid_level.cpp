#include "palpate/sparse/grid_level.h"

#include <algorithm>

#include "palpate/core/parallel.h"
#include "palpate/core/vectorize.h"

namespace palpate::sparse {
namespace {

/// Of the Chebyshev polynomial. Near incompressibility a degree saves about as many cycles as it costs.
constexpr int degree = 3;
/// The polynomial damps the eigenvalues from this to 1.
constexpr float lowest_damped = 0.03F;

struct StepWeights {
  float last;
  float residual;
};

/// Chebyshev's three-term recurrence (Saad, Iterative Methods for Sparse Linear Systems, algorithm 12.1).
StepWeights chebyshev_weights(int index) {
  const float center = (1 + lowest_damped) / 2;
  const float radius = (1 - lowest_damped) / 2;
  StepWeights weights{0, 1 / center};
  float ratio = radius / center;
  for (int i = 0; i < index; ++i) {
    const float next = 1 / (2 * center / radius - ratio);
    weights = {next * ratio, 2 * next / radius};
    ratio = next;
  }
  return weights;
}

PALPATE_VECTORIZED void take_step(int count, StepWeights weights, const float* inverse_diagonal,
                                  const float* residual, const float* last, float* step, float* solution) {
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    step[i] = weights.last * last[i] + weights.residual * inverse_diagonal[i] * residual[i];
    solution[i] += step[i];
  }
}

}  // namespace

PALPATE_VECTORIZED double dot(const Grid::Field& a, const Grid::Field& b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

GridLevel::GridLevel(const GridLines& lines) : grid_(grid_of(lines)), coarsening_(lines), matrix_(grid_) {
  residual = solution = inverse_diagonal_ = step_ = next_step_ = grid_.field();
}

std::vector<CellMatrix> GridLevel::assemble(const Fill& fill) {
  const Grid coarse = grid_of(coarsening_.lines());
  std::vector<CellMatrix> coarse_cells(coarse.cell_count());
  const auto add_fine_cells = [&](GridIndex at) {
    const auto first = [&](int axis, int offset) { return coarsening_.first_fine(axis, at[axis] + offset); };
    CellMatrix cell;
    for (int k = first(2, 0); k < first(2, 1); ++k) {
      for (int j = first(1, 0); j < first(1, 1); ++j) {
        for (int i = first(0, 0); i < first(0, 1); ++i) {
          fill({i, j, k}, cell);
          matrix_.add({i, j, k}, cell);
          coarsening_.add_matrix({i, j, k}, cell, coarse_cells[coarse.cell(at)]);
        }
      }
    }
  };
  matrix_.clear();
  // Every other layer, which share no nodes.
  for (const int parity : {0, 1}) {
    parallel_for((coarse.cells(2) + 1 - parity) / 2, [&](int pair) {
      for (int j = 0; j < coarse.cells(1); ++j) {
        for (int i = 0; i < coarse.cells(0); ++i) add_fine_cells({i, j, 2 * pair + parity});
      }
    });
  }
  inverse_diagonal_ = matrix_.absolute_row_sums();
  for (float& value : inverse_diagonal_) value = value > 0 ? 1 / value : 0;
  return coarse_cells;
}

void GridLevel::subtract_product(const Grid::Field& x, Grid::Field& y) const {
  grid_.for_runs([&](int begin, int end) { matrix_.subtract_product(begin, end, x, y); });
}

void GridLevel::smooth_before() {
  std::ranges::fill(solution, 0.0F);
  std::ranges::fill(step_, 0.0F);
  smooth(false);
  subtract_product(step_, residual);
}

void GridLevel::smooth_after(const Grid::Field& correction) {
  std::ranges::fill(step_, 0.0F);
  coarsening_.interpolate(correction, step_);
#pragma omp simd
  for (std::size_t i = 0; i < step_.size(); ++i) solution[i] += step_[i];
  smooth(true);
}

void GridLevel::smooth(bool has_stepped) {
  for (int index = 0; index < degree; ++index, has_stepped = true) {
    const StepWeights weights = chebyshev_weights(index);
    grid_.for_runs([&](int begin, int end) {
      if (has_stepped) matrix_.subtract_product(begin, end, step_, residual);
      for (int component = 0; component < 3; ++component) {
        const std::ptrdiff_t at = grid_.place(begin, component);
        take_step(end - begin, weights, &inverse_diagonal_[at], &residual[at], &step_[at], &next_step_[at],
                  &solution[at]);
      }
    });
    std::swap(step_, next_step_);
  }
}

}  // namespace palpate::sparse
