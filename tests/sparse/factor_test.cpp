#include "palpate/sparse/factor.h"

#include <gtest/gtest.h>

#include <cmath>
#include <mutex>

#include "palpate/core/random.h"

namespace palpate::sparse {
namespace {

/// Random cliques on the cells of a grid with two unknowns a node, and one more that every cell touches.
/// As a saddle point, the second unknown of each node has no diagonal.
struct GridMatrix {
  GridMatrix(int side, bool saddle) {
    for (int node = 0; node < side * side; ++node) {
      const int row = node / side;
      positions.insert(positions.end(), 2, {1.0 * (node % side), 1.0 * row, 0});
    }
    positions.push_back(everywhere);
    Random random(side);
    for (int node = 0; node < side * (side - 1); ++node) {
      if (node % side == side - 1) continue;
      std::vector<int> unknowns;
      for (const int corner : {node, node + 1, node + side, node + side + 1}) {
        unknowns.insert(unknowns.end(), {2 * corner, 2 * corner + 1});
      }
      unknowns.insert(unknowns.end(), {size() - 1, -1, size() - 1});
      cliques.add(unknowns);
      std::vector<double>& matrix = matrices.emplace_back(width * width);
      for (int i = 0; i < width; ++i) {
        for (int j = 0; j <= i; ++j) {
          const bool large = saddle && i < 8 ? i == j + 1 && i % 2 == 1 : i == j;
          const bool absent = saddle && i < 8 && i % 2 == 1 && j % 2 == 1;
          matrix[i * width + j] = matrix[j * width + i] =
              absent ? 0 : random.uniform(-1, 1) + (large ? 12 : 0);
        }
      }
    }
  }

  int size() const { return static_cast<int>(positions.size()); }

  Factor factorized(bool definite) const {
    Factor factor(std::make_shared<Pattern>(positions, cliques));
    EXPECT_TRUE(factor.factorize(fill, definite));
    return factor;
  }

  std::vector<double> times(std::span<const double> x) const {
    std::vector<double> product(size());
    for (int clique = 0; clique < cliques.count(); ++clique) {
      for (int k = 0; k < width * width; ++k) {
        const int row = cliques[clique][k / width];
        const int column = cliques[clique][k % width];
        if (row >= 0 && column >= 0) product[row] += matrices[clique][k] * x[column];
      }
    }
    return product;
  }

  static constexpr int width = 11;
  std::vector<Position> positions;
  Cliques cliques;
  std::vector<std::vector<double>> matrices;
  Factor::Fill fill = [this](int clique, std::span<double> matrix) {
    std::ranges::copy(matrices[clique], matrix.begin());
  };
};

TEST(Factor, SolvesDefiniteAndSaddlePointSystems) {
  for (const bool saddle : {false, true}) {
    for (const auto& [side, sides] : {std::pair(2, 1), {9, 2}, {23, 7}, {130, 1}}) {
      const GridMatrix matrix(side, saddle);
      Random random(1);
      std::vector<double> exact(matrix.size() * sides);
      for (double& value : exact) value = random.normal();
      std::vector<double> values;
      for (int i = 0; i < sides; ++i) {
        for (const double value : matrix.times(std::span(exact).subspan(i * matrix.size())))
          values.push_back(value);
      }
      matrix.factorized(!saddle).solve(values);
      for (std::size_t i = 0; i < exact.size(); ++i) ASSERT_NEAR(values[i], exact[i], 1e-9) << side;
    }
  }
}

TEST(Factor, SelectedInverseMatchesSolves) {
  const GridMatrix matrix(17, true);
  const Factor factor = matrix.factorized(false);
  std::vector<double> inverse(matrix.size() * matrix.size());
  for (int i = 0; i < matrix.size(); ++i) inverse[i * matrix.size() + i] = 1;
  factor.solve(inverse);
  std::mutex mutex;
  int visited = 0;
  factor.visit_inverse([&](int clique, std::span<const double> block) {
    const std::scoped_lock lock(mutex);
    ++visited;
    for (int k = 0; k < block.size(); ++k) {
      const int row = matrix.cliques[clique][k / GridMatrix::width];
      const int column = matrix.cliques[clique][k % GridMatrix::width];
      EXPECT_NEAR(block[k], row < 0 || column < 0 ? 0 : inverse[row * matrix.size() + column], 1e-12);
    }
  });
  EXPECT_EQ(visited, matrix.cliques.count());
}

TEST(Factor, RefusesAMatrixThatIsNotDefinite) {
  const GridMatrix matrix(9, true);
  EXPECT_FALSE(
      Factor(std::make_shared<Pattern>(matrix.positions, matrix.cliques)).factorize(matrix.fill, true));
}

TEST(Factor, DoesNotDependOnTheThreadCount) {
  const GridMatrix matrix(120, true);
  std::array<std::vector<double>, 2> solutions;
  for (const int threads : {1, 2}) {
    solutions[threads - 1].assign(matrix.size(), 1);
    with_threads(threads, [&] { matrix.factorized(false).solve(solutions[threads - 1]); });
  }
  EXPECT_EQ(solutions[0], solutions[1]);
}

}  // namespace
}  // namespace palpate::sparse
