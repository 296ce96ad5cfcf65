#include "palpate/sparse/multigrid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "palpate/sparse/factor.h"
#include "palpate/sparse/grid_level.h"

namespace palpate::sparse {
namespace {

/// A grid of no more nodes is factorised.
constexpr int coarsest_nodes = 1000;
constexpr int most_iterations = 1000;

/// The last grid of the cycle, which is solved exactly.
class CoarsestLevel {
 public:
  explicit CoarsestLevel(const GridLines& lines)
      : grid_(grid_of(lines)), factor_(pattern(lines)), values_(3 * grid_.node_count()) {}

  const Grid& grid() const { return grid_; }

  bool factorize(const std::vector<CellMatrix>& cells) {
    const auto fill = [&](int cell, std::span<double> matrix) {
      for (int i = 0; i < cell_unknowns; ++i) {
        std::ranges::copy(cells[cell][i], &matrix[i * cell_unknowns]);
        // An unknown that reaches only held ones has no stiffness, and rounding must not leave it negative.
        double& diagonal = matrix[i * (cell_unknowns + 1)];
        diagonal = diagonal * (1 + 1e-6) + 1e-30;
      }
    };
    return factor_.factorize(fill, true);
  }

  void solve(Grid::Field& field) {
    for (int i = 0; i < values_.size(); ++i) values_[i] = field[grid_.place(i / 3, i % 3)];
    factor_.solve(values_);
    for (int i = 0; i < values_.size(); ++i)
      field[grid_.place(i / 3, i % 3)] = static_cast<float>(values_[i]);
  }

 private:
  static std::shared_ptr<const Pattern> pattern(const GridLines& lines) {
    const Grid grid = grid_of(lines);
    std::vector<Position> positions;
    Cliques cliques;
    for (int node = 0; node < grid.node_count(); ++node) {
      const GridIndex at = {node % grid.nodes(0), node / grid.nodes(0) % grid.nodes(1),
                            node / grid.nodes(0) / grid.nodes(1)};
      positions.insert(positions.end(), 3, {lines[0][at[0]], lines[1][at[1]], lines[2][at[2]]});
      if (at[0] == grid.cells(0) || at[1] == grid.cells(1) || at[2] == grid.cells(2)) continue;
      std::array<int, cell_unknowns> unknowns;
      for (int i = 0; i < cell_unknowns; ++i) unknowns[i] = 3 * grid.node(at, i / 3) + i % 3;
      cliques.add(unknowns);
    }
    return std::make_shared<Pattern>(positions, cliques);
  }

  Grid grid_;
  Factor factor_;
  std::vector<double> values_;
};

std::vector<GridLevel> levels_from(const GridLines& lines) {
  std::vector<GridLevel> levels;
  levels.emplace_back(lines);
  while (grid_of(levels.back().coarsening().lines()).node_count() > coarsest_nodes)
    levels.emplace_back(GridLines(levels.back().coarsening().lines()));
  return levels;
}

/// y = keep y + factor x.
void combine(float keep, Grid::Field& y, double factor, const Grid::Field& x) {
  const auto weight = static_cast<float>(factor);
#pragma omp simd
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = keep * y[i] + weight * x[i];
}

}  // namespace

class Multigrid::Hierarchy {
 public:
  Hierarchy(const GridLines& lines, std::vector<bool> is_free)
      : levels_(levels_from(lines)),
        coarsest_(levels_.back().coarsening().lines()),
        coarsest_field_(coarsest_.grid().field()),
        is_free_(std::move(is_free)) {
    for (int i = 0; i < is_free_.size(); ++i) {
      if (is_free_[i]) places_.push_back(grid().place(i / 3, i % 3));
    }
  }

  bool prepare(const Fill& fill) {
    std::vector<CellMatrix> cells = levels_[0].assemble([&](GridIndex cell, CellMatrix& matrix) {
      std::array<double, cell_unknowns * cell_unknowns> values;
      fill(grid().cell(cell), values);
      std::array<float, cell_unknowns> mask;
      for (int i = 0; i < cell_unknowns; ++i)
        mask[i] = is_free_[3 * grid().node(cell, i / 3) + i % 3] ? 1 : 0;
      for (int i = 0; i < cell_unknowns; ++i) {
#pragma omp simd
        for (int j = 0; j < cell_unknowns; ++j)
          matrix[i][j] = mask[i] * mask[j] * static_cast<float>(values[i * cell_unknowns + j]);
      }
    });
    for (GridLevel& level : std::span(levels_).subspan(1)) {
      cells = level.assemble(
          [&](GridIndex cell, CellMatrix& matrix) { matrix = cells[level.grid().cell(cell)]; });
    }
    return coarsest_.factorize(cells);
  }

  bool solve(std::span<double> values, double reduction) {
    // Scaled to unit length, well inside the range of single precision.
    const double length = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
    if (length == 0) return true;
    Grid::Field residual = grid().field();
    for (std::size_t i = 0; i < values.size(); ++i)
      residual[places_[i]] = static_cast<float>(values[i] / length);
    Grid::Field solution = grid().field();
    if (!conjugate_gradients(residual, solution, reduction)) return false;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = length * solution[places_[i]];
    return true;
  }

 private:
  const Grid& grid() const { return levels_[0].grid(); }

  bool conjugate_gradients(Grid::Field& residual, Grid::Field& solution, double reduction) {
    GridLevel& finest = levels_[0];
    Grid::Field direction = grid().field();
    Grid::Field response = grid().field();
    double last_alignment = HUGE_VAL;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      finest.residual = residual;
      cycle(0);
      const double alignment = dot(residual, finest.solution);
      combine(static_cast<float>(alignment / last_alignment), direction, 1, finest.solution);
      last_alignment = alignment;
      std::ranges::fill(response, 0.0F);
      finest.subtract_product(direction, response);
      const double curvature = -dot(direction, response);
      if (!(alignment > 0 && curvature > 0)) return false;
      combine(1, solution, alignment / curvature, direction);
      combine(1, residual, alignment / curvature, response);
      if (dot(residual, residual) <= reduction * reduction) return true;
    }
    return false;
  }

  void cycle(std::size_t index) {
    GridLevel& level = levels_[index];
    const bool is_last = index + 1 == levels_.size();
    level.smooth_before();
    level.coarsening().gather(level.residual, is_last ? coarsest_field_ : levels_[index + 1].residual);
    is_last ? coarsest_.solve(coarsest_field_) : cycle(index + 1);
    level.smooth_after(is_last ? coarsest_field_ : levels_[index + 1].solution);
  }

  std::vector<GridLevel> levels_;
  CoarsestLevel coarsest_;
  Grid::Field coarsest_field_;
  std::vector<bool> is_free_;
  /// Of each unknown in a field.
  std::vector<std::ptrdiff_t> places_;
};

Multigrid::Multigrid(const std::vector<std::vector<double>>& lines, std::vector<bool> is_free)
    : hierarchy_(std::make_unique<Hierarchy>(GridLines{lines[0], lines[1], lines[2]}, std::move(is_free))) {}
Multigrid::~Multigrid() = default;
Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid& Multigrid::operator=(Multigrid&&) noexcept = default;

bool Multigrid::prepare(const Fill& fill) { return hierarchy_->prepare(fill); }

bool Multigrid::solve(std::span<double> values, double reduction) {
  return hierarchy_->solve(values, reduction);
}

}  // namespace palpate::sparse
