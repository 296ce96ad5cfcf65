#include "palpate/inverse/joint_solves.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "palpate/core/error.h"
#include "palpate/core/parallel.h"
#include "palpate/inverse/conjugate_gradients.h"
#include "palpate/inverse/neighbours.h"

namespace palpate::inverse {
namespace {

// What is left of the error that a solve starts with. Energies err by the square.
constexpr double reduction = 1e-2;
constexpr double renewed_reduction = 1e-3;
constexpr int most_iterations = 100;

// Of an incompressible body, whose pressures take several rounds.
constexpr double volume_tolerance = 1e-5;
constexpr int most_rounds = 6;

/// force += factor Hᵀ springs H displacement.
void add_springs(const JointSolves::Case& own, double factor, std::span<const double> displacement,
                 std::span<double> force) {
  if (own.springs.empty()) return;
  std::vector<double> at_points(own.springs.size());
  own.sampling.apply(displacement, at_points);
  for (std::size_t i = 0; i < at_points.size(); ++i) at_points[i] *= factor * own.springs[i];
  own.sampling.add_transposed(at_points, force);
}

}  // namespace

void JointSolves::solve(const fem::Instant& instant, std::span<const Case> cases) {
  const bool is_renewed = !std::exchange(is_current_, true);
  if (is_renewed) tangent_.factorize(instant);
  const fem::Domain& domain = instant.domain();
  const std::vector<int> cells = each_cell(domain);

  // The cases' unknowns follow one another in one vector.
  std::vector<const fem::Supports*> supports;
  std::vector<std::size_t> starts = {0};
  for (const Case& own : cases) {
    own.state.displacement.resize(domain.dof_count());
    starts.push_back(starts.back() + supports.emplace_back(&own.equilibrium.supports())->unknown_count());
  }
  const auto at_dofs = [&](std::size_t index, std::span<const double> all) {
    std::vector<double> values(domain.dof_count());
    supports[index]->expand(all.subspan(starts[index]), values);
    return values;
  };
  const auto on_unknowns = [&](auto force_of) {
    std::vector<double> all(starts.back());
    parallel_for(cases.size(), [&](std::size_t index) {
      std::ranges::copy(supports[index]->reduce(force_of(index)), &all[starts[index]]);
    });
    return all;
  };
  const auto product = [&](std::span<const double> all) {
    return on_unknowns([&](std::size_t index) {
      const std::vector<double> displacement = at_dofs(index, all);
      std::vector<double> force(displacement.size());
      cases[0].equilibrium.assembly().add_product(domain, cells, 1, displacement, force);
      add_springs(cases[index], 1, displacement, force);
      return force;
    });
  };
  const auto precondition = [&](std::span<const double> all) {
    std::vector<double> values(all.begin(), all.end());
    tangent_.solve(supports, values);
    return values;
  };

  for (int round = 0; round <= most_rounds; ++round) {
    std::vector<double> residual = on_unknowns([&](std::size_t index) {
      const Case& own = cases[index];
      own.equilibrium.adopt(instant, own.state);
      std::vector<double> force = own.force;
      std::ranges::transform(force, own.equilibrium.assembly().force(), force.begin(), std::minus<>());
      add_springs(own, -1, own.state.displacement, force);
      return force;
    });
    if (!std::ranges::all_of(residual, [](double force) { return std::isfinite(force); })) break;
    if (round > 0 && std::ranges::all_of(cases, [](const Case& own) {
          return own.equilibrium.assembly().largest_volume_error() <= volume_tolerance;
        }))
      return;
    const std::vector<double> steps =
        conjugate_gradients(product, precondition, std::move(residual),
                            is_renewed ? renewed_reduction : reduction, most_iterations);
    parallel_for(cases.size(), [&](std::size_t index) {
      cases[index].equilibrium.assembly().advance(domain, at_dofs(index, steps), cases[index].state);
    });
  }
  throw ConvergenceError("no equilibrium was found under the measured forces; check the study with --check");
}

}  // namespace palpate::inverse
