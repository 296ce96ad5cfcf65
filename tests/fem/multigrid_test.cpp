#include <gtest/gtest.h>

#include "fem/blocks.h"
#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/material/laws.h"

namespace palpate::fem {
namespace {

/// A block on uneven lines with a stiff core and a soft edge, bonded at its base and pressed on part of its
/// top.
struct Indentation {
  Indentation(std::array<int, 3> cells, double poisson, bool finite, bool is_bonded = true) {
    Random random(2);
    for (const int count : cells) {
      std::vector<double>& axis = lines.emplace_back(even_lines(count, count));
      for (int i = 1; i < count; ++i) axis[i] += random.uniform(-0.2, 0.2);
    }
    const auto domain = std::make_shared<Domain>(box_mesh(lines), Kinematics{StressState::solid, finite}, 1);
    materials.kinds = {material::isotropic_solid(10, poisson), material::isotropic_solid(200, poisson)};
    for (const Point& center : domain->mesh().centers()) {
      materials.kind_of_cell.push_back(distance(center, {4, 4, 3}) < 2.5 ? 1 : 0);
      materials.stiffness.push_back(center[0] > 7 ? 0.1 : 1);
    }
    const auto is_pressed = [](const Point& p) { return p[2] == 0 && p[0] < 5.5 && p[1] < 3.5; };
    moved = at_dofs(domain->mesh(), [&](const Point& p) { return Point{0, 0, is_pressed(p) ? 0.2 : 0}; });
    supports =
        std::make_shared<Supports>(domain, dofs_where(domain->mesh(), [&](const Point& p, int axis) {
                                     return is_bonded && (p[2] == cells[2] || (axis == 2 && is_pressed(p)));
                                   }));
  }

  std::vector<double> solve(bool by_multigrid, std::span<const double> force = {}) const {
    State state;
    (by_multigrid ? Equilibrium(supports, lines) : Equilibrium(supports))
        .solve(Instant(supports->domain(), materials), {moved, force}, state, 1e-10);
    return state.displacement;
  }

  Axes lines;
  Materials materials;
  std::vector<double> moved;
  std::shared_ptr<const Supports> supports;
};

void expect_same_as_factorisation(const Indentation& block) {
  const std::vector<double> direct = block.solve(false);
  const std::vector<double> iterated = block.solve(true);
  double largest = 0;
  for (std::size_t dof = 0; dof < direct.size(); ++dof)
    largest = std::max(largest, std::abs(direct[dof] - iterated[dof]));
  EXPECT_LT(largest, 1e-7);
}

TEST(Multigrid, AgreesWithTheFactorisation) {
  for (const double poisson : {0.2, 0.495}) {
    for (const bool finite : {false, true}) expect_same_as_factorisation({{9, 8, 7}, poisson, finite});
  }
}

TEST(Multigrid, TakesThinSlabsAndSeveralLevels) {
  expect_same_as_factorisation({{12, 5, 2}, 0.495, false});
  expect_same_as_factorisation({{12, 2, 3}, 0.495, false});
  expect_same_as_factorisation({{47, 38, 3}, 0.45, false});
}

TEST(Multigrid, DoesNotDependOnTheThreadCount) {
  const Indentation block({17, 14, 13}, 0.45, false);
  std::array<std::vector<double>, 2> solutions;
  for (const int threads : {1, 2}) with_threads(threads, [&] { solutions[threads - 1] = block.solve(true); });
  EXPECT_EQ(solutions[0], solutions[1]);
}

TEST(Multigrid, ABodyThatIsFreeToMoveIsAConvergenceError) {
  const Indentation block({4, 4, 4}, 0.3, false, false);
  EXPECT_THROW(block.solve(true, block.moved), ConvergenceError);
}

}  // namespace
}  // namespace palpate::fem
